// Each job at one size and at ten times that. The stand-ins answer at once.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { screenshot } from './rig/screenshots.mjs'
import { points } from './rig/support.mjs'
import { atMost } from './rig/table.mjs'
import { inTurn, median, times } from './rig/timing.mjs'
import { NO_SETTLE, withWorld } from './rig/world.mjs'

const SCALES = [1, 10]
const FIGURES = { ms: 'time (ms)', cpuMs: 'CPU time (ms)', peakMb: 'peak memory (MB)' }
/** The larger issue does not fit the default limit, and would be refused. */
const CONFIG = { ...NO_SETTLE, model: { maxInputTokens: 200_000 } }

const issueSize = (scale) => `${(100 * scale).toLocaleString('en')} comments, ${4 * scale} images`

function longIssue(world, scale, image) {
  const issue = world.issue({ images: times(4 * scale, () => image) })
  for (let at = 0; at < 100 * scale; at++) {
    const text = `Order ${at} is another case of this: it was placed on a Friday, and nobody wrote to the customer.`
    world.tracker.comment(issue.state, at % 2 ? 'ann' : 'lee', text)
  }
  return issue
}

function requireWhole({ calls, state }) {
  if (calls.at(-1).images !== state.attachments.length) throw new Error('The model was not shown every image.')
}

const JOBS = [
  {
    name: '`check`',
    size: issueSize,
    async run(world, scale, image) {
      const issue = longIssue(world, scale, image)
      const usage = await world.command('check', issue.key)
      requireWhole(issue)
      return usage
    },
  },
  {
    name: '`eval`',
    size: (scale) => `${(100 * scale).toLocaleString('en')} cases`,
    run(world, scale) {
      const file = join(world.folder, 'cases.jsonl')
      const row = (id) => ({ id: `${id}`, title: `${points.SUMMARY} ${id}`, description: points.DESCRIPTION })
      const rows = times(100 * scale, (id) => JSON.stringify({ ...row(id), label: id % 2 ? 'clear' : 'vague' }))
      writeFileSync(file, rows.join('\n'))
      return world.command('eval', file)
    },
  },
  {
    name: 'A run of the service',
    size: issueSize,
    async run(world, scale, image) {
      const server = await world.serve()
      const runs = await inTurn(3, async () => {
        const issue = longIssue(world, scale, image)
        const [before, startedAt] = [await server.usage(), performance.now()]
        await world.ping(server, issue)
        await issue.posted()
        requireWhole(issue)
        return { ms: performance.now() - startedAt, cpuMs: (await server.usage()).cpuMs - before.cpuMs }
      })
      const middle = (field) => median(runs.map((run) => run[field]))
      return { ms: middle('ms'), cpuMs: middle('cpuMs'), peakMb: (await server.usage()).peakMb }
    },
  },
]

export async function measure() {
  const image = await screenshot(1600, 900)
  const rows = []
  for (const { name, size, run } of JOBS) {
    const [small, large] = await inTurn(2, (at) =>
      withWorld({ config: CONFIG }, (world) => run(world, SCALES[at], image)),
    )
    for (const [field, figure] of Object.entries(FIGURES)) {
      rows.push(
        { work: `${name}, ${size(SCALES[0])}`, figure, value: small[field] },
        { work: `${name}, ${size(SCALES[1])}`, figure, value: large[field], goal: atMost(SCALES[1] * small[field]) },
      )
    }
  }
  return rows
}
