import { LRUCache } from 'lru-cache'
import { reconcile } from '../app/reconcile.ts'
import { wakeAll } from '../app/sweep.ts'
import { Fault, messageOf, UsageError } from '../lib/errors.ts'
import { newRecord } from '../store/issues.ts'
import type { JobHandler } from '../store/queue.ts'
import { DATABASE_ID } from '../youtrack/ids.ts'
import type { Context } from './context.ts'
import { afterFault, READING, RECOVERED } from './failure.ts'
import { Look, type Result } from './look.ts'
import { logRun } from './run-log.ts'

/** A workflow may call before YouTrack has committed a new issue. */
const MISSING = { retryMs: 1000, graceMs: 4000 }
const WAKE_OTHERS_EVERY_MS = 30_000

export function createWorker(context: Context): JobHandler {
  const { store, alerts } = context
  const recentlyWoken = new LRUCache<string, true>({ max: 100, ttl: WAKE_OTHERS_EVERY_MS })

  async function updateAlerts({ before, record }: Look): Promise<void> {
    if (record.alert) await alerts.raise(record.alert, `${record.key} failed. ${record.reason}`)
    if (!before.alert || before.alert === record.alert) return
    await alerts.clear(before.alert, record.alert !== null)
    // The cause may have cleared for the others too.
    if (record.alert || recentlyWoken.has(before.alert)) return
    recentlyWoken.set(before.alert, true)
    await wakeAll(store, await store.issues.withAlert(before.alert))
  }

  return async (job, signal) => {
    try {
      const stored = await store.issues.get(job.key)
      const look = new Look(context, job, signal, stored ?? newRecord(job.key))
      if (job.cause === 'resume' && stored?.failure) look.update({ failure: { ...stored.failure, retryAt: 0 } })
      const result = await attempt(look)
      if (result !== 'forwarded') await finish(look, result)
      else if (stored) await store.issues.forget(job.key)
      await updateAlerts(look)
    } catch (error) {
      if (!signal.aborted) context.log.error({ issue: job.key }, `The job will run again: ${messageOf(error)}`)
      throw error
    }
  }
}

async function attempt(look: Look): Promise<Result | 'forwarded'> {
  try {
    const result = DATABASE_ID.test(look.job.key) ? await reconcile(look) : await forward(look)
    return result ?? missing(look)
  } catch (error) {
    look.signal.throwIfAborted()
    look.update(afterFault(look.record, asFault(look, error), READING))
    return { status: look.record.alert ? 'failed' : 'queued', reason: look.record.failure?.message ?? '' }
  }
}

/** An issue has several ids but one job, which goes by its database id. */
async function forward(look: Look): Promise<'forwarded' | undefined> {
  const { job, context } = look
  const id = await context.youtrack.databaseId(job.key)
  if (!id) return undefined
  await context.store.queue.push({ ...job, key: id }, true)
  await context.store.issues.addAlias(job.key, id)
  look.update(RECOVERED)
  return 'forwarded'
}

function missing(look: Look): Result {
  look.update(RECOVERED)
  if (Date.now() > look.job.askedAt + look.context.config.timing.settle + MISSING.graceMs) {
    return { status: 'ignored', reason: 'YouTrack has no such issue, or hides it from the bot.' }
  }
  look.wakeBy(Date.now() + MISSING.retryMs)
  return { status: 'queued', reason: 'YouTrack does not show the issue yet.' }
}

function asFault({ context, record }: Look, error: unknown): Fault {
  if (error instanceof Fault) return error
  if (error instanceof UsageError) return new Fault('vault', error.message)
  context.log.error({ issue: record.key, stack: error instanceof Error && error.stack }, 'unexpected error')
  return new Fault('database', `An unexpected error: ${messageOf(error)}. The log has more.`, { transient: true })
}

async function finish(look: Look, { status, reason }: Result): Promise<void> {
  const { context, job, record } = look
  const now = Date.now()
  // A retry is no change of status: a question is as open as it was.
  const settled = status === 'queued' && record.known ? record.status : status
  await look.save({
    status: settled,
    reason,
    lookedAt: now,
    since: settled === record.status ? record.since : now,
    readyAt: record.readyAt ?? (status === 'ready' ? now : null),
  })
  await logRun(look, status)

  look.wakeBy(look.record.failure?.retryAt)
  // The change behind a webhook may not have been committed when the issue was read.
  const settledAt = job.askedAt + context.config.timing.settle
  if (look.readAt > 0 && look.readAt < settledAt && !look.record.failure) look.wakeBy(settledAt + 1)
  if (Number.isFinite(look.wakeAt)) await context.store.queue.schedule({ ...job, cause: 'timer' }, look.wakeAt)
}
