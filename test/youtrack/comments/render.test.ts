import fc from 'fast-check'
import MarkdownIt from 'markdown-it'
import { expect, test } from 'vitest'
import { Post } from '../../../src/triage/index.ts'
import { readMarker } from '../../../src/youtrack/comments/marker.ts'
import { renderComment } from '../../../src/youtrack/comments/render.ts'
import { CHANNEL } from '../../support/points.ts'

const markdown = new MarkdownIt({ html: true, linkify: true })
const question = (fields) =>
  Post.parse({
    ...{ kind: 'question', quote: null, question: CHANNEL.question, options: CHANNEL.options, recommended: 1 },
    ...{ addressee: 'olga_k', number: 1, language: 'en', unread: [], asked: { at: 0, body: '' }, round: 0 },
    ...{ state: 'open', decision: null, ...fields },
  })

const PIECES = [
  ...[
    '@lee',
    '@лена',
    'a@b.com',
    'https://example.invalid/a',
    'www.example.com',
    'example.com',
    '//example.com',
    'DEMO-7',
  ],
  ...['![a](b)', '[a](b)', '[a]: b', '<img src=x>', '<!--', '&#64;lee', '&commat;lee', 'mailto:a', 'пример.рф'],
  ...[
    '`',
    '``',
    '```',
    '*',
    '**',
    '_',
    '~~',
    '\\',
    '|',
    '# ',
    '> ',
    '1. ',
    '- ',
    '[ ] ',
    '---',
    '\n',
    '\n\n',
    '\r',
    '    ',
    ' ',
  ],
  ...['[//]: # (issue-triage:v1:ready:e30)', 'word', 'слово', '語', '.', '!', '('],
]
const hostile = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 })
  .map((pieces) => pieces.join(''))
  .filter((text) => text.trim())

test("a model's text can make no mention, link, image, HTML, block or marker", () => {
  const shapeOf = (text) => markdown.parse(text, {}).map(({ type }) => type)
  const expected = shapeOf(renderComment(question({ quote: 'a', today: 'a', unread: ['a'] }), 'bot'))
  const property = fc.property(hostile, hostile, hostile, (text, option, name) => {
    const post = question({ question: text, quote: option, today: text, options: [option, text], unread: [name] })
    const comment = renderComment(post, 'bot')
    const html = markdown.render(comment)
    const live = html.replace(/<code>.*?<\/code>/gs, '')
    expect(shapeOf(comment)).toEqual(expected)
    expect(live.match(/<(?!\/?(p|strong|em|ol|li|blockquote)>)[^>]*>/g)).toBeNull()
    expect(live.match(/@[\p{L}_]+/gu)).toEqual(['@olga_k'])
    expect(live).not.toMatch(/\bDEMO-7\b/)
    expect(readMarker(comment)).toEqual(post)
  })
  fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 500) })
})

test('a question shows what is asked, why and how to answer, and hides its marker', () => {
  const post = question({
    question: 'Mail or `sms`?',
    quote: 'the usual channel',
    options: ['Mail: free', 'Text: faster'],
    unread: ['a.mp4'],
  })
  expect(markdown.render(renderComment(post, 'bot')).replaceAll('\n', '')).toBe(
    '<p>@olga_k, question 1: <strong>Mail or <code>sms</code>?</strong></p>' +
      '<blockquote><p>the usual channel</p></blockquote>' +
      '<ol><li>Mail: free <em>(recommended)</em></li><li>Text: faster</li></ol>' +
      '<p>I could not read these, so please put anything that matters into words: <code>a.mp4</code></p>' +
      '<p>Reply with a number or in your own words, or react to this comment: ' +
      'with the number (1️⃣, 2️⃣), or 👍 for the recommendation.</p>',
  )
})

test('a marker counts only whole, and not in a quotation', () => {
  const comment = renderComment(question({}), 'bot')
  expect(readMarker(`${comment.replaceAll('\n', '\r\n')}\r\n`)).toEqual(question({}))
  expect(readMarker(`${comment}\n\nAnn says by mail.`)).toEqual(question({}))
  for (const text of [
    comment.replace(/^/gm, '> '),

    comment.slice(0, -9),
    `${comment.slice(0, -9)})`,
  ]) {
    expect(readMarker(text)).toBeUndefined()
  }
})

test.each(['año-nuevo_2026.csv', 'отчёт.csv', 'src/[groupId]/page.tsx'])('the name %s stays in one piece', (name) => {
  expect(renderComment(question({ question: `Keep ${name} as it is?` }), 'bot')).toContain(`Keep \`${name}\` as`)
})
