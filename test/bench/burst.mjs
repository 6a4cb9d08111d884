// Many clear issues at once. The baseline has no limit on parallel calls, so it has no such figures.
import pMap from 'p-map'
import { points } from './rig/support.mjs'
import { atLeast, atMost } from './rig/table.mjs'
import { inTurn, sum, times, until } from './rig/timing.mjs'
import { USUAL_PACE, withWorld } from './rig/world.mjs'

const ISSUES = 1000
const BULK_ISSUES = 5000
const ANSWERS = 5
/** Above the default of 16, which would take three minutes. The last round is full, as the ideal assumes. */
const CONCURRENCY = Number(process.env.BENCH_CONCURRENCY ?? 50)

const throughput = () =>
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

/** From the webhook of a numbered answer to the next question, while the queue is full of people's own issues. */
const answersInBulk = () =>
  withWorld({ ...USUAL_PACE, config: { projects: { DEMO: { triage: 'all' } } } }, async (world) => {
    const { CHANNEL, REGULARS } = points
    const conversations = times(ANSWERS, () => world.issue({ points: [CHANNEL, REGULARS] }))
    const bulk = times(BULK_ISSUES, () => world.issue({ assignee: 'ann' }))
    const server = await world.serve()
    for (const issue of conversations) await world.ping(server, issue)
    for (const issue of conversations) await issue.posted()
    await pMap(bulk, (issue) => world.ping(server, issue), { concurrency: 32 })

    const waits = await inTurn(ANSWERS, async (at) => {
      const [issue, startedAt] = [conversations[at], Date.now()]
      issue.answer(CHANNEL, false)
      await world.ping(server, issue)
      return (await issue.posted(2)).created - startedAt
    })
    const work = 'A numbered answer, behind 5,000 other webhooks'
    return { work, figure: `longest of ${ANSWERS} waits (ms)`, value: Math.max(...waits), goal: atMost(1000) }
  })

export const measure = async () => [...(await throughput()), await answersInBulk()]
