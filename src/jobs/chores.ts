import ms from 'ms'
import { sweep, wakeAll } from '../app/sweep.ts'
import { Fault, messageOf } from '../lib/errors.ts'
import type { Context } from './context.ts'
import { causeOf } from './failure.ts'

const TIDY_EVERY_MS = ms('5m')
const SWEEPS_BEFORE_ALERT = 3
const KEEP_UNKNOWN_IDS_MS = ms('10m')

/** Starts what the service does unasked, and returns the way to stop it. */
export async function startChores(context: Context): Promise<() => void> {
  const { config, store, alerts, log } = context
  await store.clocks.start('firstRun')
  await store.clocks.start('sweptUntil')
  // A restart may have brought a new config.
  await wakeAll(store, await store.issues.withStatus('failed', 'blocked'))

  const timers = new Map<string, NodeJS.Timeout>()
  let stopped = false
  async function repeat(name: string, everyMs: number, chore: () => Promise<void>): Promise<void> {
    await chore().catch((error) => stopped || log.error(`The ${name} failed: ${messageOf(error)}`))
    if (!stopped) timers.set(name, setTimeout(repeat, everyMs, name, everyMs, chore))
  }

  const sweepMs = config.timing.sweep
  if (sweepMs !== null) void repeat('sweep', sweepMs, watchedSweep(context, sweepMs))
  void repeat('clean-up', TIDY_EVERY_MS, async () => {
    const keepFrom = Date.now() - config.keepDays * ms('1d')
    await store.runs.prune(keepFrom)
    await store.ledger.prune(keepFrom)
    await store.issues.pruneUnknown(Date.now() - KEEP_UNKNOWN_IDS_MS)
    await alerts.sendUnsent()
  })
  return () => {
    stopped = true
    for (const timer of timers.values()) clearTimeout(timer)
  }
}

/** While the sweep fails, a lost webhook stays lost. An outage or a bad token shares the alert of the issues. */
function watchedSweep(context: Context, everyMs: number): () => Promise<void> {
  const causes = ['sweep', 'youtrack:down', 'youtrack:401']
  let failures = 0
  return async () => {
    try {
      if (!(await sweep(context, everyMs))) return
    } catch (error) {
      if (error instanceof Fault && (!error.transient || ++failures >= SWEEPS_BEFORE_ALERT)) {
        const cause = error.transient || error.status === 401 ? causeOf(error) : 'sweep'
        await context.alerts.raise(cause, `The search for lost webhooks failed. ${error.message}`)
      }
      throw error
    }
    failures = 0
    for (const cause of causes) await context.alerts.clear(cause)
  }
}
