// A scan of 200 issues, from the command's start to its end, beside the time that the model alone would take.
import { points } from './rig/support.mjs'
import { atMost } from './rig/table.mjs'
import { times } from './rig/timing.mjs'
import { USUAL_PACE, withWorld } from './rig/world.mjs'

const ISSUES = 200
const TOPICS = 33
const CONCURRENCY = 16

/** When the last call would end, if each began as soon as one of the slots was free. */
function modelTimeMs(calls) {
  const slots = times(CONCURRENCY, () => 0)
  for (const ms of calls) slots[slots.indexOf(Math.min(...slots))] += ms
  return Math.max(...slots)
}

export function measure() {
  const calls = []
  function modelMs(call) {
    calls.push(USUAL_PACE.modelMs(call))
    return calls.at(-1)
  }
  return withWorld({ ...USUAL_PACE, modelMs, config: { concurrency: CONCURRENCY } }, async (world) => {
    // Issues on one topic share a rare word, so each has five similar ones to read.
    times(ISSUES, (at) =>
      world.tracker.createIssue({
        summary: `${points.SUMMARY} topic${at % TOPICS}`,
        description: points.DESCRIPTION,
        assignee: 'ann',
      }),
    )
    const scan = () => world.command('scan', '--query', 'project: DEMO')
    const first = await scan()
    const [firstCalls, requests] = [calls.splice(0), world.tracker.requests.length]
    const again = await scan()
    return [
      { figure: 'time (s)', value: first.ms / 1000 },
      { figure: "time, as a multiple of the model's", value: first.ms / modelTimeMs(firstCalls), goal: atMost(1.1) },
      { figure: 'model calls', value: firstCalls.length },
      { figure: 'tracker requests', value: requests },
      { figure: 'CPU time (s)', value: first.cpuMs / 1000 },
      { figure: 'time of a second scan (s)', value: again.ms / 1000 },
      { figure: 'model calls of a second scan', value: calls.length, goal: atMost(0) },
    ].map((row) => ({ work: `A scan of ${ISSUES} issues, ${CONCURRENCY} at once`, ...row }))
  })
}
