// A bulk edit sends 5,000 old issues at once, while someone is answering questions by number.
import { setTimeout as sleep } from 'node:timers/promises'
import pMap from 'p-map'
import { points } from './rig/support.mjs'
import { atMost } from './rig/table.mjs'
import { USUAL_PACE, withWorld } from './rig/world.mjs'

const ISSUES = 5000
const YEAR_MS = 365 * 86_400_000
const work = `A bulk edit of ${ISSUES.toLocaleString('en')} old issues`

export function measure() {
  const config = { projects: { DEMO: { triage: 'all' } } }
  return withWorld({ ...USUAL_PACE, config }, async (world) => {
    const old = { assignee: 'pedro', created: Date.now() - YEAR_MS, points: [points.DELAY] }
    const bulk = Array.from({ length: ISSUES }, () => world.issue(old))
    const live = world.issue({ points: [points.CHANNEL, points.REGULARS, points.ENDING] })
    const server = await world.serve()
    await world.ping(server, live)
    await live.posted()

    const sending = pMap(bulk, (issue) => world.ping(server, issue), { concurrency: 16 })
    const waits = []
    for (const [turn, point] of live.points.slice(0, 2).entries()) {
      // Once while the webhooks pour in, and once while the service works through them.
      await (turn === 0 ? sleep(1000) : Promise.all([sending, sleep(5000)]))
      const answer = live.answer(point, false)
      await world.ping(server, live)
      waits.push((await live.posted(turn + 2)).created - answer.created)
    }
    await sleep(10_000)
    const asked = bulk.filter((issue) => issue.botComments().length > 0)
    return [
      {
        work,
        figure: 'from a numbered answer to the next question, slowest (ms)',
        value: Math.max(...waits),
        goal: atMost(1000),
      },
      { work, figure: 'questions put to one person', value: asked.length, goal: atMost(5) },
    ]
  })
}
