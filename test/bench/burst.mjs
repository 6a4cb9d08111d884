// 1,000 clear issues at once. The baseline has no limit on parallel calls, so it has no such figure.
import pMap from 'p-map'
import { atLeast, atMost } from './rig/table.mjs'
import { sum, times, until } from './rig/timing.mjs'
import { USUAL_PACE, withWorld } from './rig/world.mjs'

const ISSUES = 1000
/** Above the default of 16, which would take three minutes. The last round is full, as the ideal assumes. */
const CONCURRENCY = Number(process.env.BENCH_CONCURRENCY ?? 50)

export const measure = () =>
  withWorld({ ...USUAL_PACE, config: { concurrency: CONCURRENCY } }, async (world) => {
    const issues = times(ISSUES, () => world.issue())
    const server = await world.serve()
    const [before, startedAt] = [await server.usage(), Date.now()]
    await pMap(issues, (issue) => world.ping(server, issue), { concurrency: 32 })
    const allPosted = () => issues.every((issue) => issue.botComments().length > 0)
    await until('the burst to end', allPosted, { limitMs: 3600_000, everyMs: 200 })

    const ms = Math.max(...issues.map((issue) => issue.botComments()[0].created)) - startedAt
    const idealMs = sum(issues.map(({ calls }) => calls[0].ms)) / CONCURRENCY
    const { cpuMs, peakMb } = await server.usage()
    return [
      { figure: 'time (s)', value: ms / 1000 },
      { figure: "share of what the model's time allows (%)", value: (100 * idealMs) / ms, goal: atLeast(90) },
      { figure: 'CPU time per issue (ms)', value: (cpuMs - before.cpuMs) / ISSUES },
      { figure: 'peak memory (MB)', value: peakMb, goal: atMost(400) },
    ].map((row) => ({ work: `1,000 issues, \`concurrency: ${CONCURRENCY}\``, ...row }))
  })
