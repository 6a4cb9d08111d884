// How fast webhooks are taken. They name 1,000 real issues that need nothing, which are looked at meanwhile.
import { setTimeout as sleep } from 'node:timers/promises'
import { Piscina } from 'piscina'
import { largeScreenshots } from './rig/screenshots.mjs'
import { LONG_TEXT } from './rig/support.mjs'
import { atLeast, atMost } from './rig/table.mjs'
import { percentile, times } from './rig/timing.mjs'
import { besideBaseline, TOKEN, USUAL_PACE } from './rig/world.mjs'

const STEADY = { perSecond: 200, seconds: 8 }
const FLOOD = { seconds: 4 }

export async function measure() {
  const images = await largeScreenshots()
  const sender = new Piscina({ filename: new URL('rig/load.mjs', import.meta.url).href, minThreads: 1, maxThreads: 1 })

  return besideBaseline(USUAL_PACE, async (world) => {
    const keys = times(1000, () => {
      const { state } = world.issue({ assignee: 'ann' })
      world.tracker.comment(state, world.tracker.bot, 'Nothing to do here.')
      return state.key
    })
    const server = await world.serve()
    const load = (pace) => sender.run({ url: server.url, token: TOKEN, keys, ...pace })

    async function heavyWork() {
      const issues = times(STEADY.seconds, () => world.issue({ images, description: LONG_TEXT }))
      for (const issue of issues) await Promise.all([world.ping(server, issue), sleep(1000)])
      await Promise.all(issues.map((issue) => issue.posted()))
    }

    await load({ ...STEADY, seconds: 2 })
    await world.quiet(600)
    const calm = await load({ perSecond: 25, seconds: 12 })
    const steady = await load(STEADY)
    await world.quiet(600)
    const [busy] = await Promise.all([load(STEADY), heavyWork()])
    const flood = await load(FLOOD)
    const p99 = (work, durations) => ({
      work,
      figure: 'p99 (ms)',
      value: percentile(durations, 0.99),
      goal: atMost(10),
    })
    return [
      p99('25 a second', calm),
      p99('200 a second', steady),
      p99('200 a second, while an issue a second has four images scaled and 90 kB of text counted', busy),
      {
        work: '32 connections',
        figure: 'a second',
        value: flood.length / FLOOD.seconds,
        goal: atLeast(2000),
        rate: true,
      },
    ]
  }).finally(() => sender.destroy())
}
