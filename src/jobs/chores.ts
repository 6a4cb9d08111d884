import ms from 'ms'
import { recoverIssues } from '../app/recover.ts'
import { sweep } from '../app/sweep.ts'
import { Fault, messageOf } from '../lib/errors.ts'
import { causeOf } from './failure.ts'
import type { ServiceParts } from './parts.ts'
import { retryNow, wake } from './wake.ts'

const TIDY_EVERY_MS = ms('5m')
const CHECK_WAITING_EVERY_MS = ms('1m')
const SWEEPS_BEFORE_ALERT = 3
const KEEP_UNKNOWN_IDS_MS = ms('10m')

/** Starts what the service does unasked, and returns the way to stop it. */
export async function startChores(parts: ServiceParts): Promise<() => void> {
  const { config, store, alerts, bulk, log, clock } = parts
  await store.clocks.start('firstRun')
  await store.clocks.start('sweptUntil')
  // A restart may have brought a new config.
  await retryNow(store, await store.issues.withFailure())
  await wake(store, await store.issues.withStatus('blocked'))

  const timers = new Map<string, NodeJS.Timeout>()
  let stopped = false
  async function repeat(name: string, everyMs: number, chore: () => Promise<void>): Promise<void> {
    await chore().catch((error) => stopped || log.error(`The ${name} failed: ${messageOf(error)}`))
    if (!stopped) timers.set(name, setTimeout(repeat, everyMs, name, everyMs, chore))
  }

  const sweepMs = config.timing.sweep
  if (sweepMs !== null) void repeat('sweep', sweepMs, watchedSweep(parts, sweepMs))
  void repeat('search for earlier conversations', CHECK_WAITING_EVERY_MS, () => recoverIssues(parts, () => stopped))
  void repeat('check of waiting issues', CHECK_WAITING_EVERY_MS, async () => {
    await bulk.wakeForFreeTurns()
    await bulk.wakeForFreePeople()
  })
  void repeat('clean-up', TIDY_EVERY_MS, async () => {
    const keepFrom = clock.now() - config.keepDays * ms('1d')
    await store.runs.prune(keepFrom)
    await store.ledger.prune(keepFrom)
    await store.issues.pruneUnknown(clock.now() - KEEP_UNKNOWN_IDS_MS)
    await alerts.sendUnsent()
    // Another replica's reservations may have come back. One issue tries, and wakes the rest if it gets through.
    await retryNow(store, (await store.issues.withAlert('budget:other')).slice(0, 1))
  })
  return () => {
    stopped = true
    for (const timer of timers.values()) clearTimeout(timer)
  }
}

/** While the sweep fails, a lost webhook stays lost. An outage or a bad token shares the alert of the issues. */
function watchedSweep(parts: ServiceParts, everyMs: number): () => Promise<void> {
  const causes = ['sweep', 'youtrack:down', 'youtrack:401']
  let failures = 0
  return async () => {
    try {
      if (!(await sweep(parts, everyMs))) return
    } catch (error) {
      const isTrackers = error instanceof Fault && error.blame !== 'database'
      if (isTrackers && (!error.transient || ++failures >= SWEEPS_BEFORE_ALERT)) {
        const cause = error.transient || error.status === 401 ? causeOf(error) : 'sweep'
        await parts.alerts.raise(cause, `The search for lost webhooks failed. ${error.message}`)
      }
      throw error
    }
    failures = 0
    for (const cause of causes) await parts.alerts.clear(cause)
  }
}
