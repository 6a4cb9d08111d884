// Start-up, and memory at rest.
import { setTimeout as sleep } from 'node:timers/promises'
import { BASELINE, runCommand } from './rig/program.mjs'
import { largeScreenshots, usualScreenshots } from './rig/screenshots.mjs'
import { LONG_TEXT, points } from './rig/support.mjs'
import { atMost } from './rig/table.mjs'
import { inTurn, median, times, until } from './rig/timing.mjs'
import { besideBaseline, withWorld } from './rig/world.mjs'

/** Long enough for idle threads to end, and for the garbage collector to notice. */
const REST_S = 30

async function starts(world) {
  const durations = await inTurn(5, async () => {
    const server = await world.serve()
    await server.end('SIGTERM')
    return server.startMs
  })
  const server = await world.serve()
  await sleep(2000)
  return [
    { work: '`serve`', figure: 'until it is ready, median (ms)', value: median(durations), goal: atMost(1000) },
    { work: '`serve`', figure: 'idle memory (MB)', value: (await server.usage()).mb, goal: atMost(200) },
  ]
}

async function afterWork() {
  const [usual, heavy] = [{ images: await usualScreenshots() }, { images: await largeScreenshots() }]
  async function workAndRest(world) {
    const server = await world.serve()
    const kindOf = (at) => (at % 10 ? usual : { ...heavy, description: LONG_TEXT })
    const issues = times(50, (at) => world.issue({ points: [points.CHANNEL], ...kindOf(at) }))
    for (const issue of issues) await world.ping(server, issue)
    // The system keeps no peak for a process together with its children, so that is sampled.
    const samples = []
    async function sampleUntilPosted() {
      samples.push((await server.usage()).mb)
      return issues.every((issue) => issue.botComments().length > 0)
    }
    await until('a comment on each issue', sampleUntilPosted, { everyMs: 50 })
    await sleep(REST_S * 1000)
    const { mb, peakMb } = await server.usage()
    return { mb, peakMb: Math.max(peakMb, ...samples) }
  }
  // No time is taken here, so they may share the machine.
  const [own, baseline] = await Promise.all([{}, { file: BASELINE }].map((setup) => withWorld(setup, workAndRest)))
  const work = '50 issues with four screenshots, a tenth of them large and long'
  return [
    {
      work,
      figure: 'peak memory, with children (MB)',
      value: own.peakMb,
      baseline: baseline.peakMb,
      goal: atMost(700),
    },
    { work, figure: `memory ${REST_S} s later (MB)`, value: own.mb, baseline: baseline.mb, goal: atMost(200) },
  ]
}

export async function measure() {
  const help = await inTurn(9, () => runCommand(['--help'], {}))
  return [
    { work: '`--help`', figure: 'time, median (ms)', value: median(help.map(({ ms }) => ms)), goal: atMost(150) },
    ...(await besideBaseline({}, starts)),
    ...(await afterWork()),
  ]
}
