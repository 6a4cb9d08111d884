// Makes a tenth of the requests to the stand-ins go wrong.
import { setTimeout as sleep } from 'node:timers/promises'
import { seeded } from './random.mjs'

const SHARE = 0.1
const TIMEOUT_MS = 2000
export const TIMEOUTS = { youtrack: { timeout: `${TIMEOUT_MS}ms` }, model: { timeout: `${TIMEOUT_MS}ms` } }

const FAULTS = [{ status: 500 }, { status: 429, headers: { 'retry-after': '1' } }, { hang: true }, { drop: true }]
/** The request takes effect, and its reply is lost. */
const LOST_REPLIES = [{ status: 502 }, { hang: true }, { drop: true }].map((fault) => ({ ...fault, after: true }))
/** The request takes effect some seconds after the service has given up on it. */
const LATE = { late: true }

/** Returns a function that counts the faults so far. */
export function injectFaults(world, { seed, harsh }) {
  const random = seeded(seed, 'faults')
  let count = 0
  function draw(faults) {
    if (random() >= SHARE) return undefined
    count++
    return random.pick(faults)
  }

  world.tracker.fault = () => {
    const fault = draw([...FAULTS, ...LOST_REPLIES, ...(harsh ? [LATE] : [])])
    return fault === LATE ? sleep(TIMEOUT_MS * (1 + 2 * random())) : fault
  }
  world.modelFault = () => {
    const raw = draw(FAULTS)
    return raw && { raw }
  }
  return () => count
}
