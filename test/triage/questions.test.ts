// A question that was asked stays asked, and is closed only by what its answerer meant.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { packageFile } from '../../src/lib/files.ts'
import { TRANSITIONS } from '../../src/triage/question-states.ts'
import { CHANNEL, DELAY, FEES, REGULARS } from '../support/points.ts'
import { answer, asked, BOT, remark, simulate } from './simulation.ts'

const DAY_MS = 86_400_000
const [MAIL, PHONE] = CHANNEL.options
const states = (sim) => sim.posted('question').map(({ state }) => state)
const withdrawn = (evidence, decision = null) => answer(evidence, decision, { status: 'withdrawn' })
const REWORDED = { ...CHANNEL, question: 'Куда придёт напоминание?', options: ['На почту', 'На телефон'] }

test('the manual shows the table of states as it is', () => {
  const manual = readFileSync(packageFile('docs/architecture.md'), 'utf8')
  const events = manual.match(/^\| State \|.*/m)[0].match(/(?<=`)\w+(?=`)/g)
  for (const [state, moves] of Object.entries(TRANSITIONS)) {
    const cells = manual.match(new RegExp(`^\\| \\*\\*${state}\\*\\* \\|(.*)\\|$`, 'm'))[1].split('|')
    expect(Object.fromEntries(events.map((event, at) => [event, cells[at].trim()]).filter(([, next]) => next))).toEqual(
      moves,
    )
  }
})

test.each([
  [
    'put another way at a lower risk',
    { ...withdrawn('Не поняла'), questions: [{ ...REWORDED, risk: 3 }] },
    ['replaced', 'open'],
  ],
  ['put again in the same words', { ...withdrawn('Не поняла'), questions: [{ ...CHANNEL, risk: 3 }] }, ['open']],
  [
    'called moot, and listed again as slight',
    { ...withdrawn('Не поняла', 'Письмом'), questions: [{ ...CHANNEL, risk: 12 }] },
    ['open'],
  ],
  ['withdrawn over a question in return', withdrawn('Не поняла'), ['open']],
  ['withdrawn with no evidence', withdrawn('никогда не сказано', 'Письмом'), ['open']],
  [
    'called moot, and put another way about the same words',
    { ...withdrawn('Не поняла', 'Спрошено проще'), questions: [{ ...REWORDED, risk: 13 }] },
    ['replaced', 'open'],
  ],
  ['left out of the reply', {}, ['open']],
  ['answered with words in another order', answer('о чём… Не поняла', MAIL), ['open']],
])('a question that is %s still waits', async (_how, reading, expected) => {
  const sim = await asked([CHANNEL])
  expect([await remark(sim, 'olga', 'Не поняла, о чём речь?', reading), states(sim)]).toEqual(['waiting', expected])
})

test.each([1, 2, 3, 4, 5, 6, 7])(
  'a crash after %i steps of putting a question another way never makes the issue ready',
  async (steps) => {
    const sim = await asked([CHANNEL])
    sim.reply = () => ({ ...withdrawn('Не поняла'), questions: [{ ...REWORDED, risk: 3 }] })
    sim.say('olga', 'Не поняла')
    await sim.run(steps)
    sim.loseDatabase()
    sim.reply = () => ({})
    expect([await sim.run(), states(sim).filter((state) => state === 'open')]).toEqual(['waiting', ['open']])
  },
)

test('at the limit, a question is not closed for one that cannot be posted, and the lead sees all that is unclear', async () => {
  const sim = await asked([CHANNEL], { config: { questions: { max: 1 } } })
  expect(
    await remark(sim, 'olga', 'Не поняла', { ...withdrawn('Не поняла'), questions: [REWORDED, { ...FEES, risk: 30 }] }),
  ).toBe('blocked')
  expect(states(sim)).toEqual(['open'])
  for (const { question } of [REWORDED, FEES]) expect(sim.posted('blocked')[0].words).toContain(question)
  sim.pass(2 * DAY_MS)
  await sim.run()
  expect(sim.posted('reminder')).toMatchObject([{ addressee: 'olga' }])
})

test.each([
  ['quoted lines', `> 1. ${MAIL}\n\nПосмотрю завтра`],
  ['a quoted block', `<blockquote>${MAIL}</blockquote>Посмотрю завтра`],
  ['an earlier mail', `Посмотрю завтра\n\n-----Original Message-----\n1. ${MAIL}`],
])('%s are no evidence', async (_what, text) => {
  const sim = await asked([CHANNEL])
  expect(await remark(sim, 'olga', text, answer(MAIL, MAIL))).toBe('waiting')
})

test.each([
  ["I don't understand.", 'understand', 'waiting'],
  ['An agency sends them. Why do you ask?', 'An agency sends them', 'ready'],
])('a bare withdrawal over %j', async (text, evidence, status) => {
  expect(await remark(await asked([CHANNEL]), 'olga', text, withdrawn(evidence))).toBe(status)
})

test('the options quoted in the description are no evidence, and a mail header in an answer is', async () => {
  const sim = await asked([CHANNEL])
  sim.description += `\n> 1. ${MAIL}`
  sim.reply = () => answer(MAIL, MAIL)
  expect(await sim.run()).toBe('waiting')
  expect(await remark(sim, 'olga', 'Так:\nFrom: billing@shop.example', answer('billing@shop.example', MAIL))).toBe(
    'ready',
  )
})

test('a thumbs-up on a decision does not become an answer when that decision goes', async () => {
  const sim = await asked([CHANNEL])
  await remark(sim, 'olga', '2')
  sim.react(sim.comments[0], 'olga', 'thumbs-up')
  sim.remove(sim.comments[1])
  expect(await sim.run()).toBe('waiting')
})

test('a model that only asks for more code has not found the issue ready', async () => {
  const sim = await asked([CHANNEL, { ...REGULARS, independent: false }])
  expect(await remark(sim, 'olga', '1', { look: ['src'], goal: null })).toBe('failed')
})

/** Olga deletes her answer to question 1 while question 2 is open, and then writes "2". */
async function withUnclearNumber() {
  const sim = await asked([CHANNEL, REGULARS])
  const takenBack = sim.say('olga', '1')
  await sim.run()
  sim.remove(takenBack)
  await remark(sim, 'olga', '2')
  return sim
}

test.each([
  ['answered in words', answer('про канал', PHONE), ['decided', 'open']],
  ['found moot', withdrawn('про канал', 'Канал уже выбран'), ['moot', 'open']],
  [
    'put to someone else',
    { ...withdrawn('про канал'), questions: [{ ...CHANNEL, addressee: 'lee' }] },
    ['replaced', 'open', 'open'],
  ],
])('a number that fitted two questions does not answer one when the other is %s', async (_how, reading, expected) => {
  const sim = await withUnclearNumber()
  await remark(sim, 'olga', 'Это я про канал', reading)
  await sim.run()
  expect(states(sim)).toEqual(expected)
})

test('a number that fitted two questions does not answer one when the other gets a reaction', async () => {
  const sim = await withUnclearNumber()
  sim.pass(DAY_MS)
  sim.react(sim.comments[0], 'olga', 'two')
  await sim.run()
  await sim.run()
  expect(states(sim)).toEqual(['decided', 'open'])
})

test('a question that waited for its turn is put as soon as the one before it goes to someone else', async () => {
  const sim = await withUnclearNumber()
  await remark(sim, 'olga', 'Про покупателей спросите Ли', {
    ...answer('спросите Ли', null, { question: 2, status: 'withdrawn' }),
    questions: [{ ...REGULARS, addressee: 'lee' }],
  })
  expect(states(sim)).toEqual(['open', 'replaced', 'open'])
  expect(sim.posted('reopened')).toMatchObject([{ number: 1, addressee: 'olga' }])
})

const WAYS_TO_GO = [
  ['deleted', (sim) => sim.remove(sim.comments[0])],
  ['restricted', (sim) => Object.assign(sim.comments[0], { restricted: true })],
]

test.each(WAYS_TO_GO)(
  'a number that fitted two questions does not answer one when the other is %s',
  async (_how, go) => {
    const sim = await withUnclearNumber()
    go(sim)
    expect([await sim.run(), await sim.run(), states(sim).at(-1)]).toEqual(['waiting', 'waiting', 'open'])
  },
)

test.each(WAYS_TO_GO)('a number answers the next question once the first is %s', async (_how, go) => {
  const sim = await asked([CHANNEL, REGULARS])
  sim.reply = () => ({ questions: [REGULARS] })
  go(sim)
  await sim.run()
  await remark(sim, 'olga', '2')
  expect(sim.posted('question').at(-1).decision).toMatchObject({ text: REGULARS.options[1], byNumber: true })
})

test('a number keeps its question when an earlier answer is corrected afterwards', async () => {
  const sim = await asked([CHANNEL, REGULARS])
  await remark(sim, 'olga', '1')
  await remark(sim, 'olga', '2')
  await remark(sim, 'olga', 'Нет, на телефон', answer('на телефон', PHONE))
  expect(sim.posted('ready')[0].decisions).toMatchObject([{ text: PHONE }, { text: REGULARS.options[1] }])
})

test('a number that a correction puts in doubt is read by the model, and not lost', async () => {
  const sim = await asked([CHANNEL, REGULARS])
  await remark(sim, 'olga', '1')
  sim.say('olga', '2')
  await remark(sim, 'olga', 'Нет, на телефон', answer('на телефон', PHONE))
  expect(sim.nextJobAt).toBeLessThanOrEqual(sim.now)
  sim.reply = () => answer('2', REGULARS.options[1], { question: 2 })
  expect(await sim.run()).toBe('ready')
  expect(sim.posted('ready')[0].decisions).toMatchObject([{ text: PHONE }, { text: REGULARS.options[1] }])
})

test('a typed number beats a reaction that was not seen yet', async () => {
  const sim = await asked([CHANNEL])
  sim.react(sim.comments[0], 'olga', 'thumbs-up')
  await remark(sim, 'olga', '2')
  await sim.run()
  expect(sim.posted('ready')[0].decisions).toMatchObject([{ text: PHONE }])
})

test.each([
  ['2', 1000, ['decided', 'open']],
  ['вариант 2', 3000, ['decided', 'open']],
  ['2', 3100, ['decided', 'decided']],
  ['1', 1000, ['decided', 'decided']],
])('after "2", the reply %j within %i ms', async (text, afterMs, expected) => {
  const sim = await asked([CHANNEL, REGULARS])
  await remark(sim, 'olga', '2')
  sim.say('olga', text, { afterMs: afterMs - 2 })
  await sim.run()
  expect(states(sim)).toEqual(expected)
})

test.each([
  [[['olga', 'two']], PHONE],
  [[['olga', 'thumbs-up']], MAIL],
  [
    [
      ['olga', 'plus-one'],
      ['olga', 'one'],
    ],
    MAIL,
  ],
  [
    [
      ['olga', 'one'],
      ['olga', 'two'],
    ],
    undefined,
  ],
  [[['olga', 'three']], undefined],
  [[['olga', 'heart']], undefined],
  [[['lee', 'two']], undefined],
])('the reactions %j', async (reactions, decision) => {
  const sim = await asked([CHANNEL])
  for (const [author, name] of reactions) sim.react(sim.comments[0], author, name)
  expect([await sim.run(), sim.posted('question')[0].decision?.text]).toEqual([
    decision ? 'ready' : 'waiting',
    decision,
  ])
})

test('a reaction that is taken back reopens the question, and one that was disputed does not answer again', async () => {
  const sim = await asked([CHANNEL])
  const [question] = sim.comments
  sim.react(question, 'olga', 'one')
  await sim.run()
  question.reactions = []
  expect(await sim.run()).toBe('waiting')
  sim.react(question, 'olga', 'two')
  expect(await sim.run()).toBe('ready')
  expect(await remark(sim, 'pedro', 'Too dear', answer('Too dear', null, { status: 'open' }))).toBe('waiting')
})

test('a thumbs-up on a decision that was given in words leaves it as it is', async () => {
  const sim = await asked([CHANNEL])
  await remark(sim, 'olga', 'на телефон', answer('на телефон', PHONE))
  sim.react(sim.comments[0], 'olga', 'thumbs-up')
  await sim.run()
  expect(sim.posted('ready')[0].decisions).toMatchObject([{ text: PHONE }])
})

test.each(['question', 'ready'])('a %s comment that loses its marker in an edit gets it back', async (kind) => {
  const sim = await asked(kind === 'question' ? [CHANNEL] : [])
  const [{ comment, words }] = sim.posted()
  sim.edit(comment, words)
  await sim.run()
  expect([sim.comments.length, sim.posted(kind)[0].comment, sim.prompts.length]).toEqual([1, comment, 1])
})

test("a copy of a question is deleted, but not an agent's notes that repeat it", async () => {
  const sim = await asked([CHANNEL])
  const [question] = sim.comments
  const notes = sim.say(BOT, `My notes so far.\n\n${question.text}`)
  const { text } = notes
  sim.say(BOT, question.text)
  await sim.run()
  expect(sim.comments).toEqual([question, notes])
  sim.remove(question)
  await sim.run()
  expect(notes.text).toBe(text)
})

test('points are asked riskiest first, and kept across a call that says they stand', async () => {
  const sim = await asked([
    { ...CHANNEL, risk: 30 },
    { ...REGULARS, risk: 95 },
    { ...DELAY, risk: 12 },
  ])
  await remark(sim, 'olga', 'всех', { ...answer('всех', 'Всех'), keepPending: true, goal: null, acceptance: [] })
  expect(sim.posted('question').map(({ question }) => question)).toEqual([REGULARS.question, CHANNEL.question])
  expect(sim.prompts[1]).toContain(`Pending, for olga: ${CHANNEL.question}`)
  await remark(sim, 'olga', '1', { keepPending: true, goal: null, acceptance: [] })
  const [ready] = sim.posted('ready')
  expect([ready.acceptance.length, ready.assumptions]).toEqual([
    1,
    [{ question: DELAY.question, text: DELAY.options[0] }],
  ])
})

test('an open question gets one reminder after two weekdays, and the lead hears two days later', async () => {
  const sim = await asked([CHANNEL])
  const noticesAfter = async (days) => {
    sim.pass(days * DAY_MS)
    await sim.run()
    return sim.posted('notice').map(({ words }) => words.split(',')[0])
  }
  expect(await noticesAfter(1.9)).toEqual([])
  expect(await noticesAfter(1.2)).toEqual(['@olga'])
  expect(await noticesAfter(3)).toEqual(['@olga'])
  expect(await noticesAfter(1.1)).toEqual(['@olga', '@lee'])
  sim.remove(sim.posted('reminder')[0].comment)
  expect([await noticesAfter(20), sim.prompts.length]).toEqual([['@lee'], 1])
})

test('a reaction to the reminder of a forgotten question does not answer a new one', async () => {
  const sim = await asked([CHANNEL])
  sim.pass(4 * DAY_MS)
  await sim.run()
  sim.react(sim.posted('reminder')[0].comment, 'olga', 'two')
  sim.remove(sim.comments[0])
  sim.loseDatabase()
  sim.reply = () => ({ questions: [REGULARS] })
  await sim.run()
  await sim.run()
  expect(sim.posted('question')).toMatchObject([{ number: 2, state: 'open' }])
})

test('two reactions that disagree bring no further edit once the question is overruled', async () => {
  const sim = await asked([CHANNEL])
  for (const name of ['one', 'two']) sim.react(sim.comments[0], 'olga', name)
  await remark(sim, 'lee', `@${BOT} ready`)
  const { writes } = sim
  expect([await sim.run(), sim.writes]).toEqual(['ready', writes])
})

test('a long list of unread things ends with how many more there are', async () => {
  const sim = simulate()
  sim.material.unread = Array.from({ length: 2000 }, (_, at) => `DEMO-${at + 100}`)
  await sim.run()
  expect(sim.posted('ready')[0].words).toMatch(/`DEMO-109`, and 1990 more$/)
  expect(sim.comments[0].text.length).toBeLessThan(2000)
})
