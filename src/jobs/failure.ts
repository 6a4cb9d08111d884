import ms from 'ms'
import type { Fault } from '../lib/errors.ts'
import { ModelIsDown } from '../model/outage.ts'
import { type Failure, type IssueRecord, READING, WRITING } from '../store/issues.ts'

/** A fault that has outlasted this many tries, about half a minute, is no longer transient. */
const TRANSIENT_TRIES = 5
const FIRST_WAIT_MS = { transient: ms('1500ms'), lasting: ms('5s'), billed: ms('5m') }
const LONGEST_WAIT_MS = { transient: ms('5m'), lasting: ms('5m'), billed: ms('2h') }
const LONGEST_RETRY_AFTER_MS = ms('1d')
/** While the model is down, a try costs only reads of the tracker. The first issue that gets through wakes the rest. */
const LONGEST_WAIT_IN_OUTAGE_MS = ms('30s')

export const RECOVERED = { failure: null, alert: null }

/** Null when only a change of the issue or the config can help. */
function waitAfter(fault: Fault, earlierTries: number): number | null {
  const asked = fault.retryAfterMs && Math.min(fault.retryAfterMs, LONGEST_RETRY_AFTER_MS)
  if (fault.blame === 'issue' && !fault.transient) return asked ?? null
  // The model answered, but not usably: each further try costs money.
  const isBilled = fault.blame === 'model' && fault.status === undefined
  const kind = fault.transient ? 'transient' : isBilled ? 'billed' : 'lasting'
  const longest = fault instanceof ModelIsDown ? LONGEST_WAIT_IN_OUTAGE_MS : LONGEST_WAIT_MS[kind]
  const backOff = Math.min(FIRST_WAIT_MS[kind] * 2 ** earlierTries, longest)
  // Jitter keeps the issues of one outage from all coming back at once.
  return Math.max(asked ?? 0, backOff * (1 - Math.random() / 4))
}

/** Issues with the same cause share one alert. */
export function causeOf({ blame, transient, status }: Fault, issueId?: string): string {
  if (blame === 'issue') return `issue:${issueId}`
  return `${blame}:${transient ? 'down' : (status ?? 'other')}`
}

/** The record after one more fault. `about` is `READING`, `WRITING`, or a hash of what the model was to judge. */
export function afterFault(record: IssueRecord, fault: Fault, about: string, now: number): IssueRecord {
  const { since = now, attempts = 0 } = record.failure ?? {}
  const waitMs = waitAfter(fault, attempts)
  const failure: Failure = {
    message: fault.message,
    since,
    at: now,
    attempts: attempts + 1,
    retryAt: waitMs === null ? null : now + waitMs,
    about,
    // A server that says when to come back means it for any request.
    coversAll: fault.transient && Boolean(fault.retryAfterMs) && !(fault instanceof ModelIsDown),
  }
  // A hiccup on an issue that is failed already is no new cause.
  if (fault.transient && record.alert) return { ...record, failure }
  if (fault.transient && failure.attempts < TRANSIENT_TRIES) return { ...record, failure, alert: null }
  // One issue that a workflow keeps from being written must not hide an outage behind its alert.
  return { ...record, failure, alert: causeOf(fault, record.id) + (about === WRITING ? `:${WRITING}` : '') }
}

/** Whether the last fault still forbids this model call. Our own `failed` tag sends a webhook, which must not retry. */
export function isBackingOff(failure: Failure | null, about: string, now: number): boolean {
  if (!failure) return false
  // A fault that lies in the future was stored while the machine's clock was ahead.
  const isOver = failure.retryAt !== null && (failure.retryAt <= now || (failure.at ?? now) > now)
  return !isOver && (failure.coversAll === true || failure.about === about)
}

/** Whether one more fault in reading would fail the issue. */
export const isLastTry = (failure: Failure | null): boolean =>
  failure?.about === READING && failure.attempts >= TRANSIENT_TRIES - 1
