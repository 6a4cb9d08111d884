import fc from 'fast-check'
import { expect, test } from 'vitest'
import { settingsFor } from '../../src/app/settings.ts'
import { parseConfig } from '../../src/config/load.ts'
import { currentReady } from '../../src/triage/decide.ts'
import { CHANNEL, CLEAR, DELAY, ENDING, FEES, MEMBERS, REGULARS } from '../support/points.ts'
import { BOT, simulate } from './simulation.ts'

const POINTS = [CHANNEL, FEES, REGULARS, { ...ENDING, independent: false }, DELAY]
const settings = settingsFor(parseConfig({ members: MEMBERS, questions: { max: 4 } }))

const person = fc.constantFrom('olga', 'olga', 'pedro', 'ann', 'lee')
const number = fc.integer({ min: 1, max: 4 })
const text = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom('1', '2', 'вариант 2') },
  { weight: 4, arbitrary: number.map((n) => `settle${n}`) },
  { weight: 1, arbitrary: number.chain((n) => fc.constantFrom(`moot${n}`, `undo${n}`, `redirect${n}`)) },
  { weight: 1, arbitrary: fc.constantFrom('Thanks!', '2?', 'impossible') },
  { weight: 1, arbitrary: fc.constantFrom('stop', 'resume', 'recheck', 'ready').map((name) => `@${BOT} ${name}`) },
)
const event = fc.oneof(
  { weight: 6, arbitrary: fc.record({ say: text, by: person }) },
  { weight: 2, arbitrary: fc.record({ edit: fc.nat(), to: text }) },
  { weight: 2, arbitrary: fc.record({ remove: fc.nat() }) },
  { weight: 1, arbitrary: fc.record({ describe: text }) },
  { weight: 1, arbitrary: fc.constant({ loseDatabase: true }) },
  { weight: 3, arbitrary: fc.record({ crashAfter: fc.nat(9) }) },
  { weight: 8, arbitrary: fc.constant({ look: true }) },
)

/** Takes "settle2" anywhere as an answer to question 2, and raises each point that the prompt does not show as asked. */
function reply(_sim, prompt) {
  const statuses = { settle: 'answered', moot: 'withdrawn', redirect: 'withdrawn', undo: 'open' }
  const answers = [...prompt.matchAll(/(?<!→ .*)\b(settle|moot|redirect|undo)(\d)/g)].map(([evidence, verb, n]) => ({
    question: Number(n),
    status: statuses[verb],
    evidence,
    decision: verb === 'redirect' ? null : `Choice ${n}`,
  }))
  const asked = (point) => prompt.match(new RegExp(`n="(\\d+)"[^>]*>${point.question.slice(0, 20)}`))?.[1]
  const questions = POINTS.flatMap((point) => {
    if (!asked(point)) return point
    return prompt.includes(`redirect${asked(point)}`) ? { ...point, addressee: 'lee' } : []
  })
  const feasible = !prompt.includes('impossible')
  return { ...CLEAR, answers, questions, feasible, obstacle: feasible ? null : 'It is beyond the team.' }
}

/** Holds after every single write, so also wherever a crash falls. */
function afterWrite(sim) {
  const posts = sim.posts()
  const questions = posts.filter(({ kind }) => kind === 'question')
  const awaited = questions.filter(({ state }) => state === 'open').map(({ addressee }) => addressee)
  const verdicts = posts.filter(({ kind }) => kind === 'ready' || kind === 'blocked')
  const standing = questions
    .filter(({ state }) => state !== 'replaced' && state !== 'moot')
    .map(({ question }) => question)
  expect(sim.keys()).toEqual([...new Set(sim.keys())])
  expect(standing).toEqual([...new Set(standing)])
  expect(awaited).toEqual([...new Set(awaited)])
  expect(verdicts.length).toBeLessThanOrEqual(1)
  if (verdicts[0]?.kind === 'ready')
    expect(questions.filter(({ state }) => state === 'open' || state === 'queued')).toEqual([])
}

async function play(sim, step) {
  const theirs = sim.comments.filter(({ author }) => author !== BOT)
  if ('say' in step) sim.add(step.by, step.say)
  else if ('edit' in step && theirs.length > 0) sim.edit(theirs[step.edit % theirs.length], step.to)
  else if ('remove' in step && sim.comments.length > 0) sim.remove(sim.comments[step.remove % sim.comments.length])
  else if ('describe' in step) sim.description = `${sim.description.split('\n')[0]}\n${step.describe}`
  else if ('loseDatabase' in step) sim.loseDatabase()
  else if ('crashAfter' in step) await sim.look(step.crashAfter)
  else if ('look' in step) await expectRest(sim, await sim.look())
}

/** A second look finds nothing to do, and the runner agrees with the status. */
async function expectRest(sim, result) {
  const before = [sim.calls, sim.writes]
  expect(await sim.look()).toEqual(result)
  expect([sim.calls, sim.writes]).toEqual(before)
  expect(result.status).not.toBe('queued')
  expect(Boolean(currentReady(sim.issue(), settings))).toBe(result.status === 'ready')
}

test('no conversation has a duplicate, two open questions to one person, or a ready with a question open', async () => {
  const property = fc.asyncProperty(fc.array(event, { minLength: 5, maxLength: 45, size: 'max' }), async (steps) => {
    const sim = simulate({ reply, afterWrite })
    for (const step of [{ look: true }, ...steps, { look: true }]) await play(sim, step)
  })
  // A deleted question's number must still count as bound for a reader with no database.
  const lostAndBound = [
    { say: 'Thanks!', by: 'olga' },
    { say: '1', by: 'pedro' },
    { say: 'settle1', by: 'olga' },
    { look: true },
    { say: '1', by: 'olga' },
    { say: `@${BOT} ready`, by: 'lee' },
    { look: true },
    { remove: 6 },
  ]
  await fc.assert(property, {
    examples: [[lostAndBound]],
    seed: Number(process.env.SEED ?? 20270104),
    numRuns: Number(process.env.RUNS ?? 150),
  })
})
