import fc from 'fast-check'
import { expect, test } from 'vitest'
import { settingsFor } from '../../src/app/settings.ts'
import { parseConfig } from '../../src/config/load.ts'
import { readCommand } from '../../src/triage/commands.ts'
import { Post } from '../../src/triage/index.ts'
import { optionPicked } from '../../src/triage/number-reply.ts'
import { holdsPassage } from '../../src/triage/text.ts'
import { renderComment } from '../../src/youtrack/comments/render.ts'
import { CHANNEL, DELAY, REGULARS } from '../support/points.ts'

const settings = settingsFor(parseConfig({}))
const asked = (point) =>
  Post.parse({
    ...point,
    kind: 'question',
    number: 1,
    language: 'ru',
    unread: [],
    state: 'open',
    asked: { at: 0, body: '' },
    round: 0,
    decision: null,
  })
const picked = (reply, point = CHANNEL) => optionPicked(reply, asked(point), settings)
const quoting = (point) =>
  `> ${renderComment(asked(point), 'triage-bot').slice(0, 120).replaceAll('\n', '\n >')}…\n\n\n@triage-bot `

test.each([
  ...[
    '2',
    '2.',
    '2)',
    '(2)',
    '#2',
    '№2',
    '№ 2',
    '2!',
    ' 2 \r\n',
    '"2"',
    '«2»',
    '\uFEFF2',
    '2\u00A0',
    '2&nbsp;',
    '2<br/>',
  ],
  ...['**2**', '*2*', '_2_', '`2`', '2\\.', '\\#2', '**2.**'],
  ...['２', '２。', '٢', '۲', '२', '②', '2️⃣'],
  ...[
    'option 2',
    'Option #2',
    'OPTION: 2',
    'вариант 2',
    'Вариант №2',
    '2 вариант',
    'opción 2',
    'варіант 2',
    '2번',
    '2番',
    '选项2',
  ],
  ...['@triage-bot 2', '@Triage-Bot, 2.', '2 @triage-bot', `${quoting(CHANNEL)}2`, '2\n\n-- \nOlga'],
])('%j picks the second option', (reply) => {
  expect(picked(reply)).toBe(2)
})

test.each([
  ...[
    '2?',
    '2...',
    '2…',
    '2, I think',
    '1 or 2',
    '1, 2',
    '1 2',
    '12',
    '1.2',
    '1-2',
    '1\n2',
    'not 2',
    '2 days',
    '2%',
    '$2',
    '2x',
  ],
  ...['+1', '-2', '~2', '~~2~~', '>2', '> 2', '<2', '2+', '²', '1*2', '2 :)', '0', '3', 'yes', 'да', ''],
  ...['@pedro 2', '@triage-bot2', '@triage-bot-2 2', `${quoting(REGULARS)}2`, '> something Ann wrote\n\n2'],
])('%j is left to the model', (reply) => {
  expect(picked(reply)).toBeUndefined()
})

test('a number is left to the model when an option holds a digit', () => {
  expect(picked('2', DELAY)).toBeUndefined()
})

test('a number with any other word beside it is left to the model', () => {
  const word = fc
    .stringMatching(/^[a-zа-я]{2,8}$/)
    .filter((each) => !settings.optionWords.some((known) => each.includes(known.toLowerCase())))
  const property = fc.property(word, fc.constantFrom(' ', ', ', '\n'), (extra, gap) => {
    expect([picked(`2${gap}${extra}`), picked(`${extra}${gap}2`)]).toEqual([undefined, undefined])
  })
  fc.assert(property, { seed: 1 })
})

test.each([
  ['@triage-bot stop', 'stop', true],
  ['@Triage-Bot, STOP!\r\n', 'stop', true],
  ['@triage\\-bot **resume** please', 'resume', true],
  ['`@triage-bot ready`', 'ready', true],
  ['> write `@triage-bot ready`\n\n@triage-bot recheck', 'recheck', true],
  ['@triage-bot stop, we will talk it over', 'stop', false],
  ['@triage-bot Стоп', 'stop', true],
  ['@triage-bot para Olga', undefined, undefined],
  ['@triage-bot stop asking Olga', undefined, undefined],
  ['@triage-bot ready?', undefined, undefined],
  ['@triage-bot ready, once Olga agrees', 'ready', false],
  ['@triage-bot ready\n\n-- \nLee Park\nHead of billing', 'ready', true],
  ['@triage-bot ready\n\nBest regards,\nLee Park\nAcme Ltd', 'ready', true],
  ['@triage-bot ready\n\nС уважением,\nЛи Пак', 'ready', true],
  ['@triage-bot ready\n\nSent from my phone', 'ready', true],
  ['@triage-bot ready\n\nLee Park\nHead of billing', 'ready', true],
  ['@triage-bot ready\n\nOn Monday, 4 January, YouTrack <a@b.example>\nwrote:\n> question 1', 'ready', true],
  ['@triage-bot ready\n\n-----Original Message-----\nFrom: YouTrack\nquestion 1', 'ready', true],
  ['@triage-bot ready\n\nThanks,\nbut only once Olga agrees', 'ready', false],
  ['@triage-bot ready\n\nThanks,\nLee\nP.S. Not before May', 'ready', false],
  ['@triage-bot ready\nThanks, Lee', 'ready', true],
  ['@triage-bot ready\n\n— Lee', 'ready', true],
  ['@triage-bot ready\n\nС уважением, Ольга\nвладелец продукта', 'ready', true],
  [
    '@triage-bot ready\n\nRegards,\nLee\nThis mail is confidential, and if it is not for you then please delete it.',
    'ready',
    true,
  ],
  ['@triage-bot ready\n\nпн, 4 янв. 2027 г. в 10:00, YouTrack <a@b.example>:\n> вопрос 1', 'ready', true],
  ['@triage-bot ready\n\nThanks!\nBut only after Olga confirms.', 'ready', false],
  ['@triage-bot ready\nThanks but wait', 'ready', false],
  ['Hi,\n\n@triage-bot stop for now', 'stop', true],
  ['@triage-bot stop - we are rethinking', 'stop', false],
  ['> @triage-bot ready', undefined, undefined],
  ['Should I write @triage-bot ready', undefined, undefined],
  ['@triage-bot-2 stop', undefined, undefined],
])('%j is the command %s', (text, name, alone) => {
  const command = readCommand({ text }, settings, { author: ['lee', 'Lee Park'] })
  expect([command?.name, command?.alone]).toEqual([name, alone])
})

test.each([
  ['I do not know', 'no', false],
  ['когда-нибудь', 'да', false],
  ['Да.', 'да', true],
  ['Use **CSV**, please', 'use csv', true],
  ['всё подряд', 'все подряд', true],
  ['请导出全部订单', '全部', true],
  ['CSV로 해주세요', 'CSV', true],
  ['+', '+', true],
  ['👍', '👍', true],
  ['anything', '-', false],
  ['Send it by mail, and soon', 'Send it… soon', true],
  ['Send it by mail, and soon', 'soon… Send it', false],
  ['by mail', 'mail… mail', false],
])('%j holds the evidence %j: %s', (text, passage, holds) => {
  expect(holdsPassage(text, passage)).toBe(holds)
})
