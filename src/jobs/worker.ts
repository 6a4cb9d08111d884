import { LRUCache } from 'lru-cache'
import type { JobRun } from '../app/job-judge.ts'
import type { JobResult } from '../app/job-write.ts'
import { notFound, reconcile } from '../app/reconcile.ts'
import { statusOfJob, statusToStore } from '../app/status.ts'
import { Fault, messageOf, UsageError } from '../lib/errors.ts'
import { mapStrings } from '../lib/map-strings.ts'
import type { Charge } from '../model/cost.ts'
import { type IssueRecord, newRecord, READING } from '../store/issues.ts'
import type { Job, JobHandler } from '../store/queue.ts'
import { DATABASE_ID } from '../youtrack/ids.ts'
import { afterFault, RECOVERED } from './failure.ts'
import type { ServiceParts } from './parts.ts'
import { logRun } from './run-log.ts'
import { retryNow, wake } from './wake.ts'

const WAKE_OTHERS_EVERY_MS = 30_000

/** Runs a job from the queue, and does all that follows from its result. */
export function createWorker(parts: ServiceParts): JobHandler {
  const { store, alerts, clock, youtrack } = parts
  const recentlyRetried = new LRUCache<string, true>({ max: 100, ttl: WAKE_OTHERS_EVERY_MS })

  async function updateAlerts(before: IssueRecord, after: IssueRecord): Promise<void> {
    if (after.alert) await alerts.raise(after.alert, `${after.key} failed. ${after.failure?.message}`)
    if (!before.alert || before.alert === after.alert) return
    await alerts.clear(before.alert, after.alert !== null)
    // The cause may have cleared for the others too.
    if (after.alert || recentlyRetried.has(before.alert)) return
    recentlyRetried.set(before.alert, true)
    await retryNow(store, await store.issues.withAlert(before.alert))
  }

  async function runJob(job: Job, signal: AbortSignal): Promise<void> {
    const startedAt = clock.now()
    const stored = await store.issues.get(job.key)
    const before = stored ?? newRecord(job.key, startedAt)
    const charges: Charge[] = []
    let saved = before
    const run: JobRun = {
      askedAt: job.askedAt,
      signal,
      async save(record) {
        signal.throwIfAborted()
        const redacted = mapStrings(record, youtrack.redact)
        await store.issues.save(redacted, saved)
        saved = redacted
      },
      onCharge(charge) {
        charges.push(charge)
        parts.metrics.countCall(charge)
      },
    }

    const working = DATABASE_ID.test(job.key) ? reconcile(parts, run, before) : forward(parts, run, job, before)
    const result = await working.catch((error): JobResult => {
      signal.throwIfAborted()
      const record = afterFault({ ...saved, waitsFor: null }, asFault(parts, saved, error), READING, clock.now())
      return { end: { kind: 'fault' }, record }
    })
    if (result === 'forwarded') {
      if (stored) await store.issues.forget(job.key)
      return updateAlerts(before, { ...before, ...RECOVERED })
    }

    const outcome = statusOfJob(result.record, result.end)
    const after = withStatus(result.record, statusToStore(result.record, outcome), clock.now())
    await run.save(after)
    await logRun(parts, { job, startedAt, before, after: saved, outcome, charges, writes: result.writes ?? [] })
    await scheduleNext(parts, job, result)
    await updateAlerts(before, after)
    await wakeOthers(parts, job, before, after)
  }

  return (job, signal) =>
    runJob(job, signal).catch((error) => {
      if (!signal.aborted) parts.log.error({ issue: job.key }, `The job will run again: ${messageOf(error)}`)
      throw error
    })
}

/** An issue has several ids but one job, which goes by its database id. */
async function forward(
  parts: ServiceParts,
  run: JobRun,
  job: Job,
  record: IssueRecord,
): Promise<'forwarded' | JobResult> {
  const { store, youtrack } = parts
  const known = await store.issues.idOf(job.key)
  const id = known === job.key ? await youtrack.databaseId(job.key) : known
  if (!id) return notFound(parts, run, record)
  await store.queue.push({ ...job, key: id, urgent: job.urgent || (await store.issues.isUrgent(id)) }, true)
  if (id !== known) await store.issues.addAlias(job.key, id)
  return 'forwarded'
}

function asFault({ log }: ServiceParts, record: IssueRecord, error: unknown): Fault {
  // The storage has an alert of its own, and the queue runs the job again.
  if (error instanceof Fault && error.blame === 'database') throw error
  if (error instanceof Fault) return error
  if (error instanceof UsageError) return new Fault('vault', error.message)
  log.error({ issue: record.key, stack: error instanceof Error && error.stack }, 'unexpected error')
  const text = `A fault in issue-triage itself: ${messageOf(error)}. Please report it, with the stack from the log.`
  return new Fault('program', text, { transient: true })
}

function withStatus(
  record: IssueRecord,
  { status, reason }: Pick<IssueRecord, 'status' | 'reason'>,
  now: number,
): IssueRecord {
  // Waiting for a dependency or putting the work off says nothing against the judgement.
  const isDoubted =
    status === 'waiting' ||
    (status === 'blocked' && !['dependency', 'postponed', 'noAgent'].includes(record.blockedBy ?? ''))
  return {
    ...record,
    status,
    reason,
    lookedAt: now,
    since: status === record.status ? record.since : now,
    readyAt: record.readyAt ?? (status === 'ready' ? now : null),
    overturnedAt: record.overturnedAt ?? (record.readyAt !== null && isDoubted ? now : null),
  }
}

async function scheduleNext({ config, store }: ServiceParts, job: Job, result: JobResult): Promise<void> {
  const { record, readAt, end } = result
  // The change behind a webhook may not have been committed when the issue was read.
  const settledAt = job.askedAt + config.timing.settle
  const wasReadEarly = readAt !== undefined && readAt < settledAt && !record.failure
  const times = [...(result.wakeAt ?? []), record.failure?.retryAt, wasReadEarly ? settledAt + 1 : undefined]
  const dueAt = Math.min(...times.filter((time) => typeof time === 'number'))
  if (!Number.isFinite(dueAt)) return
  // If people wrote during the call, the next one waits for their edits to settle.
  const isOutdated = end.kind === 'assessed' && end.assessment.status === 'unjudged' && !record.failure
  const askedAt = isOutdated ? (readAt ?? job.askedAt) : job.askedAt
  await store.queue.schedule({ key: job.key, cause: 'timer', askedAt, urgent: record.urgent === 1 }, dueAt)
}

/** Wakes the issues that this job may have freed, or changed something for. */
async function wakeOthers(
  { store, bulk }: ServiceParts,
  job: Job,
  before: IssueRecord,
  after: IssueRecord,
): Promise<void> {
  if (job.cause === 'webhook' || after.updated !== before.updated) {
    await wake(store, await store.references.referringTo([before.key, after.key]))
  }
  if (!after.urgent || before.waitsFor) await bulk.wakeForFreeTurns()
  if (after.askedInBulk || (before.waitsFor === 'person' && !after.waitsFor)) await bulk.wakeForFreePeople()
}
