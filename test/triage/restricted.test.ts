// Text that is restricted after the bot has repeated it leaves the comments, the markers, the database and the prompts.
import { describe, expect, test } from 'vitest'
import { renderComment } from '../../src/youtrack/comments/render.ts'
import { CHANNEL, CLEAR, DELAY } from '../support/points.ts'
import { answer, asked, BOT, remark, simulate } from './simulation.ts'

const SECRET = 'Globex pays 41500 a month'
const WAYS = {
  restricted: (_sim, comment) => Object.assign(comment, { restricted: true }),
  'hidden from the bot': (sim, comment) => sim.remove(comment),
}

function expectGone(sim, promptsBefore) {
  const everything = JSON.stringify([sim.posted(), sim.record(), sim.prompts.slice(promptsBefore)])
  expect(everything).not.toMatch(/Globex|41500/)
}

describe.each(Object.keys(WAYS))('a comment that is %s', (way) => {
  const restrict = WAYS[way]

  test.each([
    ['a quote', { questions: [{ ...DELAY, quote: SECRET }] }, 'waiting'],
    ['a question', { questions: [{ ...DELAY, question: 'Is Globex reminded too?' }] }, 'blocked'],
    ['an option', { questions: [{ ...DELAY, options: ['Above 41500', 'Always'] }] }, 'blocked'],
    ['a pending point', { questions: [DELAY, { ...DELAY, question: 'Is Globex reminded too?' }] }, 'waiting'],
    ['an assumption', { questions: [{ ...DELAY, question: 'Is Globex reminded too?', risk: 12 }] }, 'ready'],
    ['the goal', { goal: `Mind that ${SECRET}.` }, 'ready'],
    ['an obstacle', { feasible: false, obstacle: 'Nobody may write to Globex.' }, 'ready'],
    [
      'a hold',
      { hold: { reason: 'too-large', text: 'It is two tasks.', parts: ['Remind Globex', 'The rest'] } },
      'ready',
    ],
    ['a response', { response: { to: 'lee', text: 'Yes, Globex is reminded.' } }, 'ready'],
  ])('leaves %s', async (_where, reading, status) => {
    const sim = simulate()
    await remark(sim, 'lee', `Mind that ${SECRET}.`, reading)
    sim.pass(3 * 86_400_000)
    await sim.run()
    expect(JSON.stringify(sim.record())).toMatch(/Globex|41500/)
    restrict(sim, sim.comments[0])
    sim.reply = () => ({})
    expect(await sim.run()).toBe(status)
    expectGone(sim, 1)
  })

  test.each([
    ['paused', (sim) => sim.say('lee', `@${BOT} stop`)],
    ['resolved', (sim) => Object.assign(sim.fields, { resolved: true })],
    ['known only from its markers', (sim) => sim.loseDatabase()],
  ])('leaves a decision, also on an issue that is %s', async (_state, change) => {
    const sim = await asked([CHANNEL])
    await remark(sim, 'olga', `Письмом, ведь ${SECRET}`, answer(SECRET, `Письмом: ${SECRET}`))
    change(sim)
    restrict(sim, sim.comments[1])
    sim.reply = () => ({})
    await sim.run()
    expectGone(sim, 2)
    expect([sim.posted('ready'), sim.posted('question')[0].decision]).toEqual([[], null])
  })

  test('leaves a goal that put it in other words', async () => {
    const sim = simulate()
    await remark(sim, 'lee', 'our largest client is nearly bankrupt', { goal: 'Insolvent customers are marked.' })
    restrict(sim, sim.comments[0])
    sim.reply = () => ({})
    await sim.run()
    expect(JSON.stringify([sim.posted(), sim.record(), sim.prompts[1]])).not.toContain('Insolvent')
  })

  test('leaves alone what never repeated it', async () => {
    const sim = simulate()
    await remark(sim, 'lee', `Mind that ${SECRET}.`, { questions: [CHANNEL] })
    await remark(sim, 'olga', '1')
    const before = sim.posted().map(({ words }) => words)
    restrict(sim, sim.comments[0])
    await sim.run()
    expect(sim.posted().map(({ words }) => words)).toEqual(before)
  })
})

test.each([
  ['a question in its place', (sim) => Object.assign(sim, { reply: () => ({ questions: [DELAY] }) }), 'waiting'],
  ['a comment', (sim) => sim.run().then(() => sim.say('lee', 'Everybody is reminded.')), 'ready'],
  ['an overrule', (sim) => sim.run().then(() => sim.say('lee', `@${BOT} ready`)), 'ready'],
  ['a lost database', (sim) => sim.run().then(sim.loseDatabase), 'blocked'],
])('an unanswered question that lost its wording, and then %s', async (_what, follow, status) => {
  const sim = simulate()
  await remark(sim, 'lee', `Mind that ${SECRET}.`, { questions: [{ ...DELAY, question: 'Is Globex reminded too?' }] })
  Object.assign(sim.comments[0], { restricted: true })
  sim.pass(1000)
  sim.reply = () => ({})
  await follow(sim)
  expect(await sim.run()).toBe(status)
})

test('a question whose sources were not recorded is compared with the restricted comments before it', async () => {
  const sim = simulate()
  await remark(sim, 'lee', `Mind that ${SECRET}.`, { questions: [{ ...DELAY, quote: SECRET }] })
  const [{ comment, words: _, ...post }] = sim.posted()
  comment.text = renderComment({ ...post, sources: null }, BOT)
  sim.loseDatabase()
  sim.comments[0].restricted = true
  sim.say('lee', `About "${DELAY.question}": let us talk.`, { restricted: true })
  sim.reply = () => CLEAR
  expect(await sim.run()).toBe('waiting')
  expectGone(sim, 1)
})

test('a restricted screenshot takes with it what the model wrote beside it, and a removed one does not', async () => {
  const sim = simulate()
  sim.material.items = [{ name: 'rates.png', text: '', images: [], sources: [], imageSource: 'image:8-1' }]
  await remark(sim, 'lee', 'See the picture.', { questions: [{ ...DELAY, question: 'Is Globex reminded too?' }] })
  sim.material.items = []
  expect(await remark(sim, 'lee', 'I removed it.')).toBe('waiting')
  sim.fields = { restrictedSources: ['image:8-1'] }
  await sim.run()
  expectGone(sim, 2)
})
