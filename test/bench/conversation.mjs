// Whole conversations about an issue with four screenshots. People answer at once, so all the waiting is ours.
import { usualScreenshots } from './rig/screenshots.mjs'
import { points } from './rig/support.mjs'
import { atMost, gainOf } from './rig/table.mjs'
import { sum } from './rig/timing.mjs'
import { besideBaseline, USUAL_PACE } from './rig/world.mjs'

const POINTS = [points.CHANNEL, points.REGULARS, points.ENDING]
const USD_PER_TOKEN = { input: 0.1e-6, output: 0.5e-6 }

const WORK = [
  {
    work: 'Three questions answered by number',
    inWords: [false, false, false],
    goals: { calls: gainOf(4), tokens: gainOf(2.5), wait: gainOf(2), next: atMost(400) },
  },
  {
    work: 'Three questions, one answered in words',
    inWords: [false, true, false],
    goals: { calls: gainOf(2), tokens: null, wait: null },
  },
  {
    work: 'Three questions answered in words',
    inWords: [true, true, true],
    goals: { calls: gainOf(2), tokens: null, wait: gainOf(1.2), next: atMost(3300) },
  },
  {
    work: 'A clear issue',
    inWords: [],
    goals: { calls: atMost(1), tokens: null, wait: gainOf(1), usd: atMost(0.001) },
  },
]
const FIGURES = {
  calls: 'model calls',
  tokens: 'tokens',
  wait: 'whole wait (s)',
  usd: 'cost (USD)',
  next: 'from an answer to the next question, slowest (ms)',
}

async function converse(world, server, images, { work, inWords, goals }, at) {
  // A project each, so that no conversation is shown another as a similar issue or an earlier decision.
  const issue = world.issue({ project: `BENCH${at}`, points: POINTS.slice(0, inWords.length), images })
  const startedAt = Date.now()
  await world.ping(server, issue)
  await issue.posted()
  const gaps = []
  for (const [turn, point] of issue.points.entries()) {
    // The same number twice within three seconds would be one answer.
    const answer = issue.answer(point, inWords[turn], turn % 2 ? '1' : '2')
    await world.ping(server, issue)
    gaps.push((await issue.posted(turn + 2)).created - answer.created)
  }
  const last = issue.botComments().at(-1)
  if (!/^Ready\.$|issue-triage:v1:ready:/.test(last.text)) throw new Error(`${work} did not end in ready: ${last.text}`)

  const [input, output] = ['inputTokens', 'outputTokens'].map((field) => sum(issue.calls.map((call) => call[field])))
  const values = {
    calls: issue.calls.length,
    tokens: input + output,
    wait: (last.created - startedAt) / 1000,
    usd: input * USD_PER_TOKEN.input + output * USD_PER_TOKEN.output,
    next: Math.max(...gaps.slice(0, -1)),
  }
  return Object.entries(goals).map(([name, goal]) => ({ work, figure: FIGURES[name], value: values[name], goal }))
}

export async function measure() {
  const images = await usualScreenshots()
  return besideBaseline(USUAL_PACE, async (world) => {
    const server = await world.serve()
    return (await Promise.all(WORK.map((each, at) => converse(world, server, images, each, at)))).flat()
  })
}
