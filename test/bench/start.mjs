// Start-up, and memory at rest.
import { setTimeout as sleep } from 'node:timers/promises'
import { runCommand } from './rig/program.mjs'
import { largeScreenshots, usualScreenshots } from './rig/screenshots.mjs'
import { points } from './rig/support.mjs'
import { atMost } from './rig/table.mjs'
import { inTurn, median, times } from './rig/timing.mjs'
import { besideBaseline } from './rig/world.mjs'

/** Long enough for idle threads to end. */
const REST_MS = 25_000
const LONG_TEXT = `${points.DESCRIPTION}\n`.repeat(600)

export async function measure() {
  const help = await inTurn(9, () => runCommand(['--help'], {}))
  const [usual, large] = [await usualScreenshots(), await largeScreenshots()]
  const rows = await besideBaseline({}, async (world) => {
    const starts = await inTurn(5, async () => {
      const server = await world.serve()
      await server.end('SIGTERM')
      return server.startMs
    })
    const server = await world.serve()
    await sleep(2000)
    const idle = await server.usage()

    const heavy = { images: large, description: LONG_TEXT }
    const issues = times(100, (at) =>
      world.issue({ points: [points.CHANNEL], ...(at % 10 ? { images: usual } : heavy) }),
    )
    for (const issue of issues) await world.ping(server, issue)
    for (const issue of issues) await issue.posted()
    await sleep(REST_MS)
    const rested = await server.usage()
    const work = '100 issues with four screenshots each, a tenth of them large and long'
    return [
      { work: '`serve`', figure: 'until it is ready, median (ms)', value: median(starts), goal: atMost(1000) },
      { work: '`serve`', figure: 'idle memory (MB)', value: idle.mb, goal: atMost(200) },
      { work, figure: 'peak memory (MB)', value: rested.peakMb, goal: atMost(400) },
      { work, figure: `memory ${REST_MS / 1000} s later (MB)`, value: rested.mb, goal: atMost(200) },
    ]
  })
  const helpMs = median(help.map(({ ms }) => ms))
  return [{ work: '`--help`', figure: 'time, median (ms)', value: helpMs, goal: atMost(150) }, ...rows]
}
