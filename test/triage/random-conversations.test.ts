import fc from 'fast-check'
import { expect, test } from 'vitest'
import { settingsFor } from '../../src/app/settings.ts'
import { buildConversation, currentReady, NOTHING_SAVED } from '../../src/triage/index.ts'
import { CHANNEL, DELAY, ENDING, FEES, REGULARS } from '../support/points.ts'
import { BOT, simulate } from './simulation.ts'

const POINTS = [CHANNEL, FEES, REGULARS, { ...ENDING, independent: false }, DELAY]
const TEAM = ['olga', 'pedro', 'ann', 'lee']
const REACTIONS = { one: 1, two: 2, 'thumbs-up': 1 }

const person = fc.constantFrom('olga', ...TEAM, 'sam')
const number = fc.integer({ min: 1, max: 4 })
const text = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom('1', '2', 'вариант 2') },
  { weight: 4, arbitrary: fc.tuple(number, fc.constantFrom('a', 'b')).map(([n, choice]) => `settle${n}${choice}`) },
  {
    weight: 1,
    arbitrary: number.chain((n) => fc.constantFrom(`moot${n}`, `undo${n}`, `redirect${n}`, `> settle${n}q`)),
  },
  { weight: 1, arbitrary: fc.constantFrom('Thanks!', '2?', 'impossible', 'later', 'huge') },
  { weight: 1, arbitrary: fc.constantFrom('stop', 'resume', 'recheck', 'ready').map((name) => `@${BOT} ${name}`) },
)
const event = fc.oneof(
  { weight: 7, arbitrary: fc.record({ say: text, by: person }) },
  { weight: 2, arbitrary: fc.record({ edit: fc.nat(), to: text }) },
  { weight: 2, arbitrary: fc.record({ remove: fc.nat() }) },
  {
    weight: 2,
    arbitrary: fc.record({ react: fc.nat(), with: fc.constantFrom(...Object.keys(REACTIONS)), by: person }),
  },
  { weight: 1, arbitrary: fc.oneof(fc.record({ unreact: fc.nat() }), fc.record({ restrict: fc.nat() })) },
  {
    weight: 1,
    arbitrary: fc.record({ link: fc.constantFrom('dependsOn', 'duplicates', 'other', 'resolve', 'unlink') }),
  },
  { weight: 1, arbitrary: fc.record({ describe: text }) },
  { weight: 1, arbitrary: fc.constant({ loseDatabase: true }) },
  { weight: 3, arbitrary: fc.record({ crashAfter: fc.nat(9) }) },
  { weight: 8, arbitrary: fc.constant({ run: true }) },
)

/** Takes "settle2a" anywhere as choice a on question 2, and raises each point that the prompt does not show as asked. */
function reply(whole) {
  const prompt = whole.split(/<last>|\nhold: /)[0]
  const statuses = { settle: 'answered', moot: 'withdrawn', redirect: 'withdrawn', undo: 'open' }
  const said = [...prompt.matchAll(/(?<!→ .*)\b(settle|moot|redirect|undo)(\d)(\w?)/g)]
  const answers = said.map(([evidence, verb, n, choice]) => ({
    question: Number(n),
    status: statuses[verb],
    evidence,
    decision: verb === 'redirect' ? null : `Choice ${n}${choice}`,
  }))
  const asked = (point) => prompt.match(new RegExp(`n="(\\d+)"[^>]*>${point.question.slice(0, 20)}`))?.[1]
  const questions = POINTS.flatMap((point) => {
    if (!asked(point)) return point
    return prompt.includes(`redirect${asked(point)}`) ? { ...point, addressee: 'lee' } : []
  })
  const feasible = !prompt.includes('impossible')
  const reason = prompt.includes('later') ? 'postponed' : prompt.includes('huge') ? 'too-large' : undefined
  const hold = reason ? { reason, text: 'It must wait.', evidence: 'later', parts: ['One', 'Two'] } : null
  return { answers, questions, hold, feasible, obstacle: feasible ? null : 'It is beyond the team.' }
}

/** Holds after every single write, so also wherever a crash falls. */
function afterWrite(sim) {
  const questions = sim.posted('question')
  const awaited = questions.filter(({ state }) => state === 'open').map(({ addressee }) => addressee)
  const verdicts = [...sim.posted('ready'), ...sim.posted('blocked')]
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

/** Each recorded decision is the one that its author gave, in words or a reaction that are still there for all to see. */
function expectDecisionsAsGiven(sim) {
  for (const { number, options, addressee, decision } of sim
    .posted('question')
    .filter(({ state }) => state === 'decided')) {
    const { source, by, text } = decision
    const comment = sim.comments.find(({ id, restricted }) => id === source?.id && !restricted)
    const reaction = sim.comments.flatMap(({ reactions }) => reactions).find(({ id }) => id === source?.id)
    const words = source ? comment?.text : sim.description
    expect(by).toBe((comment ?? reaction)?.author ?? null)
    expect(by).not.toBe('sam')
    if (reaction) expect([by, text]).toEqual([addressee, options[REACTIONS[reaction.name] - 1]])
    else if (decision.byNumber) expect([by, text]).toEqual([addressee, options[words.at(-1) - 1]])
    else expect(words).toContain(text.replace('Choice ', 'settle'))
    if (source) expect(text).not.toMatch(/q$/)
    for (const ready of sim.posted('ready'))
      expect(ready.decisions).toContainEqual(expect.objectContaining({ number, text, by }))
  }
}

function changeLinks(sim, change) {
  if (change === 'unlink') sim.links.pop()
  else if (change === 'resolve') for (const link of sim.links) link.resolved = true
  else sim.link(change, `DEMO-${sim.links.length + 2}`)
}

async function play(sim, step) {
  const pick = (list, index) => list[index % list.length]
  const theirs = sim.comments.filter(({ author }) => author !== BOT)
  const questions = sim.posted('question').map(({ comment }) => comment)
  if ('say' in step) sim.say(step.by, step.say)
  else if ('edit' in step && theirs.length > 0) sim.edit(pick(theirs, step.edit), step.to)
  else if ('restrict' in step && theirs.length > 0) pick(theirs, step.restrict).restricted = true
  else if ('remove' in step && sim.comments.length > 0) sim.remove(pick(sim.comments, step.remove))
  else if ('react' in step && questions.length > 0) sim.react(pick(questions, step.react), step.by, step.with)
  else if ('unreact' in step && questions.length > 0) pick(questions, step.unreact).reactions.pop()
  else if ('link' in step) changeLinks(sim, step.link)
  else if ('describe' in step) sim.description = `${sim.description.split('\n')[0]}\n${step.describe}`
  else if ('loseDatabase' in step) sim.loseDatabase()
  else if ('crashAfter' in step) await sim.run(step.crashAfter)
  else if ('run' in step) await expectRest(sim, await runWithFollowUp(sim))
}

/** A job whose answers put a number in doubt schedules one more at once, in which the model reads that number. */
async function runWithFollowUp(sim) {
  const status = await sim.run()
  return sim.nextJobAt <= sim.now ? sim.run() : status
}

/** A second job finds nothing to do, and a worker with no database agrees with the status. */
async function expectRest(sim, status) {
  const before = [sim.prompts.length, sim.writes]
  expect(await sim.run()).toBe(status)
  expect([sim.prompts.length, sim.writes]).toEqual(before)
  expect(['waiting', 'blocked', 'ready', 'paused']).toContain(status)
  const conversation = buildConversation(sim.issue(), NOTHING_SAVED, settingsFor(sim.config))
  expect(Boolean(currentReady(conversation))).toBe(status === 'ready')
  if (status === 'paused') return
  expectDecisionsAsGiven(sim)
  const isOverruled =
    sim.comments.some(({ text }) => text === `@${BOT} ready`) || sim.posted().some(({ overrule }) => overrule)
  const holding = sim.links.filter(({ kind, resolved }) => kind === 'duplicates' || (kind === 'dependsOn' && !resolved))
  if (status === 'ready' && !isOverruled && !sim.record().memory.overrule) expect(holding).toEqual([])
}

test('no conversation has a duplicate, two open questions to one person, a false ready or a misread answer', async () => {
  const property = fc.asyncProperty(fc.array(event, { minLength: 5, maxLength: 45, size: 'max' }), async (steps) => {
    const sim = simulate({ afterWrite, config: { questions: { max: 4 } } })
    sim.reply = reply
    for (const step of [{ run: true }, ...steps, { run: true }]) await play(sim, step)
  })
  // A deleted question's number must still count as bound for a reader with no database.
  const lostAndBound = [
    { say: 'Thanks!', by: 'olga' },
    { say: '1', by: 'pedro' },
    { say: 'settle1a', by: 'olga' },
    { run: true },
    { say: '1', by: 'olga' },
    { say: `@${BOT} ready`, by: 'lee' },
    { run: true },
    { remove: 6 },
  ]
  // A number that has become a remark, while its decision stands, must not bring call after call.
  const numberTurnedRemark = [
    { say: `@${BOT} recheck`, by: 'olga' },
    { say: '1', by: 'olga' },
    { run: true },
    { edit: 0, to: 'moot2' },
  ]
  // Two crashes keep both a decision on a deleted question and the doubt about it from being recorded.
  const doubtedBeforeRecorded = [
    { say: 'moot3', by: 'olga' },
    { remove: 2 },
    { say: 'settle3a', by: 'olga' },
    { crashAfter: 2 },
    { say: 'moot1', by: 'lee' },
    { crashAfter: 2 },
    { restrict: 0 },
    { run: true },
    { say: '1', by: 'ann' },
  ]
  // A point that only the replaced question covered counts in the same job.
  const uncoveredByReplacing = [
    { say: 'redirect2', by: 'olga' },
    { say: 'settle1a', by: 'olga' },
    { run: true },
    { edit: 0, to: 'redirect4' },
    { run: true },
    { remove: 1 },
    { loseDatabase: true },
    { say: 'settle1a', by: 'olga' },
  ]
  await fc.assert(property, {
    examples: [[lostAndBound], [numberTurnedRemark], [doubtedBeforeRecorded], [uncoveredByReplacing]],
    seed: Number(process.env.SEED ?? 20270104),
    numRuns: Number(process.env.RUNS ?? 80),
  })
})
