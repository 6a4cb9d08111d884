import type { Store } from '../store/store.ts'
import type { Status } from '../triage/index.ts'
import { isUndecided } from '../triage/index.ts'

export interface IssueStatus {
  issueId: string
  status: Status
  reason: string
  /** The undecided questions. */
  questions: { number: number; addressee: string; question: string }[]
  unread: string[]
  leftOut: number
}

/** Where an issue stands, by any of its ids. Nothing if it was never seen. */
export async function statusOf({ issues, queue }: Store, anyId: string): Promise<IssueStatus | undefined> {
  const key = anyId.toUpperCase()
  // In the order in which a job moves on, so that it cannot slip between two reads.
  const sent = await queue.jobsOf(key)
  const id = await issues.idOf(key)
  const jobs = id === key ? sent : [...sent, ...(await queue.jobsOf(id))]
  const record = await issues.get(id)
  if (!record && jobs.length === 0) return undefined

  const retrying = record?.failure && !record.alert
  const pending = !record || jobs.some(({ cause }) => cause === 'webhook')
  const undecided = record?.memory.questions.map(({ post }) => post).filter(isUndecided) ?? []
  return {
    issueId: record?.key ?? key,
    status: pending || retrying ? 'queued' : record.status,
    reason: pending ? 'It is waiting to be looked at.' : record.reason,
    questions: undecided.map(({ number, addressee, question }) => ({ number, addressee, question })),
    unread: record?.memory.judgement?.unread ?? [],
    leftOut: (record?.leftOut ?? 0) + (record?.linksLeftOut ?? 0),
  }
}
