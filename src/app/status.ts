// The status of an issue is derived here and nowhere else. `QUEUED_BECAUSE` lists every way to be `queued`.
import { type IssueRecord, READING } from '../store/issues.ts'
import type { Store } from '../store/store.ts'
import { type Assessment, isUndecided, type Status } from '../triage/index.ts'

const QUEUED_BECAUSE = {
  /** A webhook has come, and its job has not ended. This outranks every stored status. */
  webhook: 'It is waiting for its turn, or being looked at.',
  /** A workflow may call before YouTrack has committed a new issue, so a 404 is retried for a few seconds. */
  notFoundYet: 'YouTrack does not show the issue yet.',
  /** People wrote during the model's call, so its result was discarded and another job is due. */
  unjudged: 'Waiting for the model.',
  /** A transient fault is being retried. From the fifth try on, the status is `failed`. */
  retry: (message: string) => message,
  // An old issue that is no agent's and has no conversation is bulk, and waits for one of three things.
  turn: 'It came in bulk, and waits for its turn at the model.',
  budget: "It came in bulk, and bulk's half of today's budget is spent.",
  person: (login: string) => `It came in bulk, and waits until ${login} has fewer open questions.`,
}

/** How far a job got. */
export type JobEnd =
  | { kind: 'assessed'; assessment: Pick<Assessment, 'status' | 'reason'> }
  | { kind: 'ignored'; reason: string }
  | { kind: 'notFound'; isFinal: boolean }
  /** The record says what it waits for. */
  | { kind: 'deferred' }
  /** The record says what went wrong. */
  | { kind: 'fault' }

interface StatusAndReason {
  status: Status
  reason: string
}

const queued = (reason: string): StatusAndReason => ({ status: 'queued', reason })

function statusOfFault({ failure, alert }: IssueRecord): StatusAndReason | undefined {
  if (!failure) return undefined
  return alert ? { status: 'failed', reason: failure.message } : queued(QUEUED_BECAUSE.retry(failure.message))
}

function statusOfBulk({ waitsFor, waitsForPerson }: IssueRecord): StatusAndReason | undefined {
  if (waitsFor === 'person') return queued(QUEUED_BECAUSE.person(waitsForPerson ?? 'someone'))
  return waitsFor === 'turn' || waitsFor === 'budget' ? queued(QUEUED_BECAUSE[waitsFor]) : undefined
}

/** What a job came to, given the record as the job left it. */
export function statusOfJob(record: IssueRecord, end: JobEnd): StatusAndReason {
  const delayed = statusOfFault(record) ?? statusOfBulk(record)
  if (delayed) return delayed
  if (end.kind === 'ignored') return { status: 'ignored', reason: end.reason }
  if (end.kind === 'notFound' && end.isFinal)
    return { status: 'ignored', reason: 'YouTrack has no such issue, or hides it from the bot.' }
  if (end.kind === 'notFound') return queued(QUEUED_BECAUSE.notFoundYet)
  if (end.kind !== 'assessed' || end.assessment.status === 'unjudged') return queued(QUEUED_BECAUSE.unjudged)
  return { status: end.assessment.status, reason: end.assessment.reason }
}

/** What the table keeps. A job that could not finish leaves a question as open as it was, and a verdict as old. */
export function statusToStore(record: IssueRecord, ofJob: StatusAndReason): StatusAndReason {
  const wasSettled = record.known === 1 && record.status !== 'queued'
  const couldNotRead = record.failure?.about === READING
  const isInterrupted = (ofJob.status === 'queued' && !record.waitsFor) || couldNotRead
  return wasSettled && isInterrupted ? { status: record.status, reason: record.reason } : ofJob
}

export interface IssueStatus extends StatusAndReason {
  issueId: string
  /** The undecided questions. */
  questions: { number: number; addressee: string; question: string }[]
  unread: string[]
  leftOut: number
}

/** Where an issue stands now, by any of its ids. Nothing if it was never seen. */
export async function statusOf({ issues, queue }: Store, anyId: string): Promise<IssueStatus | undefined> {
  const key = anyId.toUpperCase()
  // In the order in which a job moves on, so that it cannot slip between two reads.
  const sent = await queue.jobsOf(key)
  const id = await issues.idOf(key)
  const jobs = id === key ? sent : [...sent, ...(await queue.jobsOf(id))]
  const record = await issues.get(id)
  if (!record && jobs.length === 0) return undefined

  const hasWebhook = !record || jobs.some(({ cause }) => cause === 'webhook')
  const { status, reason } = hasWebhook
    ? queued(QUEUED_BECAUSE.webhook)
    : (statusOfFault(record) ?? statusOfBulk(record) ?? record)
  const undecided = record?.memory.questions.map(({ post }) => post).filter(isUndecided) ?? []
  return {
    issueId: record?.key ?? key,
    status,
    reason,
    questions: undecided.map(({ number, addressee, question }) => ({ number, addressee, question })),
    unread: record?.memory.judgement?.unread ?? [],
    leftOut: (record?.leftOut ?? 0) + (record?.linksLeftOut ?? 0),
  }
}
