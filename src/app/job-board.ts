// What the team's board shows of an issue: its tag and its state. Trouble with either never fails a job.
import ms from 'ms'
import type { ServiceParts } from '../jobs/parts.ts'
import { Fault } from '../lib/errors.ts'
import type { IssueRecord } from '../store/issues.ts'
import { type Conversation, currentVerdict, isUndecided, type NextSteps, type Status } from '../triage/index.ts'
import { moveToState } from './move-state.ts'

const RETRY_MS = { least: ms('10s'), most: ms('1h') }

/** Whether these steps give the issue to an agent: by a new `ready` comment, or by one that was a person's so far. */
export function isHandOver({ conversation, verdict }: NextSteps): boolean {
  if (verdict?.kind !== 'ready' || !verdict.handedOver) return false
  const standing = currentVerdict(conversation)?.post
  return standing?.kind !== 'ready' || standing.number !== verdict.number || !standing.handedOver
}

/** A job that has not ended changes the tag only where the old one would mislead. */
export function tagFor(status: Status, { conversation, verdict }: NextSteps): Status | 'none' | undefined {
  if (status !== 'queued') return status
  if (conversation.questions.some(isUndecided)) return 'waiting'
  return currentVerdict(conversation) && !verdict ? 'none' : undefined
}

/** Exponential back-off with no counter: each wait is as long as the status has lasted. */
function retryTime({ clock }: ServiceParts, { since, status }: IssueRecord, wanted: string): number {
  const ageMs = status === wanted ? clock.now() - since : 0
  return clock.now() + Math.min(Math.max(ageMs, RETRY_MS.least), RETRY_MS.most)
}

/** Returns when to try again, if that may help. */
export async function showTag(
  parts: ServiceParts,
  { issue, settings }: Conversation,
  record: IssueRecord,
  tag: Status | 'none',
) {
  try {
    await parts.youtrack.tags.show(issue, tag, settings.bot)
    return undefined
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    parts.log.warn({ issue: issue.key }, `The status tag was not set. ${error.message}`)
    return error.transient ? retryTime(parts, record, tag === 'none' ? record.status : tag) : undefined
  }
}

/** Returns when to try again, if that may help. */
export async function moveToReadyState(parts: ServiceParts, { issue, settings }: Conversation, record: IssueRecord) {
  const cause = `state:${issue.project.key}`
  try {
    if (await moveToState({ youtrack: parts.youtrack, settings }, issue, 'ready')) await parts.alerts.clear(cause)
    return undefined
  } catch (error) {
    if (!(error instanceof Fault) || error.blame === 'database') throw error
    if (error.transient) return retryTime(parts, record, 'ready')
    await parts.alerts.raise(cause, `${issue.key} is ready, but its state was not moved. ${error.message}`)
    return undefined
  }
}
