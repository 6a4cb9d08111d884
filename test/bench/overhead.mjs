// The service's own time per run: the stand-ins answer at once, and `settle` is 0. Their own work is included.
import { largeScreenshots, usualScreenshots } from './rig/screenshots.mjs'
import { atMost } from './rig/table.mjs'
import { inTurn, median } from './rig/timing.mjs'
import { besideBaseline, NO_SETTLE } from './rig/world.mjs'

async function timeRuns(world, server, { work, images, runs, goal }) {
  async function run() {
    const issue = world.issue({ images })
    const startedAt = performance.now()
    const posted = new Promise((resolve) => {
      world.tracker.onChange = (state) => state === issue.state && resolve()
    })
    await Promise.all([world.ping(server, issue), posted])
    const ms = performance.now() - startedAt
    await world.quiet(30)
    return ms
  }
  await inTurn(runs / 4, run)
  const before = await server.usage()
  const durations = await inTurn(runs, run)
  const cpuMs = (await server.usage()).cpuMs - before.cpuMs
  return [
    { work, figure: 'webhook to comment, median (ms)', value: median(durations), goal },
    { work, figure: 'CPU time per run (ms)', value: cpuMs / runs },
  ]
}

export async function measure() {
  const kinds = [
    { work: 'Four screenshots', images: await usualScreenshots(), runs: 40, goal: atMost(50) },
    { work: 'Four 2880×1800 screenshots, which are scaled', images: await largeScreenshots(), runs: 8 },
  ]
  return besideBaseline({ config: NO_SETTLE }, async (world) => {
    const server = await world.serve()
    return (await inTurn(kinds.length, (at) => timeRuns(world, server, kinds[at]))).flat()
  })
}
