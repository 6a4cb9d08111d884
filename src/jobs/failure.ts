import ms from 'ms'
import type { Fault } from '../lib/errors.ts'
import type { Failure, IssueRecord } from '../store/issues.ts'

/** A fault that has outlasted this many tries, about half a minute, is no longer transient. */
const TRANSIENT_TRIES = 5
const FIRST_WAIT_MS = { transient: ms('1500ms'), lasting: ms('5s'), billed: ms('5m') }
const LONGEST_WAIT_MS = { transient: ms('5m'), lasting: ms('5m'), billed: ms('2h') }
const LONGEST_RETRY_AFTER_MS = ms('1d')

export const RECOVERED = { failure: null, alert: null }
/** What a fault was about, when it was no model call. */
export const READING = 'reading'
export const WRITING = 'writing'

function waitAfter(fault: Fault, earlierTries: number): number | null {
  const asked = fault.retryAfterMs && Math.min(fault.retryAfterMs, LONGEST_RETRY_AFTER_MS)
  if (fault.blame === 'issue' && !fault.transient) return asked ?? null
  // The model answered, but not usably: each further try costs money.
  const billed = fault.blame === 'model' && fault.status === undefined
  const kind = fault.transient ? 'transient' : billed ? 'billed' : 'lasting'
  const backOff = Math.min(FIRST_WAIT_MS[kind] * 2 ** earlierTries, LONGEST_WAIT_MS[kind])
  // Jitter keeps the issues of one outage from all coming back at once.
  return Math.max(asked ?? 0, backOff * (1 - Math.random() / 4))
}

/** Issues with the same cause share one alert. */
export const causeOf = ({ blame, transient, status }: Fault, id = ''): string =>
  blame === 'issue' ? `issue:${id}` : `${blame}:${transient ? 'down' : (status ?? 'other')}`

/** How a record reads after one more fault. `about` names the model call that failed, if it was one. */
export function afterFault(
  record: IssueRecord,
  fault: Fault,
  about: string | null,
): Pick<IssueRecord, 'failure' | 'alert'> {
  const { since = Date.now(), attempts = 0 } = record.failure ?? {}
  const waitMs = waitAfter(fault, attempts)
  const failure: Failure = {
    message: fault.message,
    since,
    attempts: attempts + 1,
    retryAt: waitMs === null ? null : Date.now() + waitMs,
    // A server that says when to come back means it for any request.
    about: fault.transient && fault.retryAfterMs ? null : about,
  }
  // A hiccup on an issue that is failed already is no new cause.
  if (fault.transient && record.alert) return { failure, alert: record.alert }
  if (fault.transient && failure.attempts < TRANSIENT_TRIES) return { failure, alert: null }
  // One issue that a workflow keeps from being written must not hide an outage behind its alert.
  return { failure, alert: causeOf(fault, record.id) + (about === WRITING ? `:${WRITING}` : '') }
}

/** Whether the last fault still forbids this model call. Our own `failed` tag sends a webhook, which must not retry. */
export function holdsBack(failure: Failure | null, about: string): boolean {
  if (!failure || (failure.retryAt !== null && failure.retryAt <= Date.now())) return false
  return failure.about === null || failure.about === about
}

/** Whether one more fault in reading would fail the issue. */
export const isLastTry = (failure: Failure | null): boolean =>
  failure?.about === READING && failure.attempts >= TRANSIENT_TRIES - 1
