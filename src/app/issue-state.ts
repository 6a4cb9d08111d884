import { Fault } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import {
  assess,
  buildConversation,
  type Conversation,
  currentReady,
  isUndecided,
  NOTHING_SAVED,
  type Posted,
  type Ready,
  type Status,
  whyIgnored,
} from '../triage/index.ts'
import { readIssue, type TrackerAccess } from './read-issue.ts'

export type { TrackerAccess }

/** An issue as it stands now. */
export interface IssueState {
  conversation: Conversation
  /** The `ready` comment, if it still matches the issue. */
  ready: Posted<Ready> | undefined
  status: Status
  reason: string
}

export type ReadyIssueState = IssueState & { ready: Posted<Ready> }

export const isReady = (look: IssueState): look is ReadyIssueState => look.ready !== undefined

export async function readIssueStateOnce(tracker: TrackerAccess, id: string): Promise<IssueState> {
  const { settings } = tracker
  const issue = await readIssue(tracker, id)
  if (!issue) throw new Fault('issue', `${id} does not exist, or this account may not see it.`, { status: 404 })
  const conversation = buildConversation(issue, NOTHING_SAVED, settings)
  const ignored = whyIgnored(issue, settings)
  if (ignored) return { conversation, ready: undefined, status: 'ignored', reason: ignored }
  const ready = currentReady(conversation)
  const { status, reason } = assess(conversation, true)
  if (ready) return { conversation, ready, status: 'ready', reason }
  if (status === 'paused' || status === 'blocked') return { conversation, ready, status, reason }
  // With no database, the rules cannot tell a question that waits for people from one that waits for the model.
  const asked = conversation.questions.find(isUndecided)
  if (asked) return { conversation, ready, status: 'waiting', reason: `Question ${asked.number} has no answer yet.` }
  return { conversation, ready, status: 'queued', reason: 'Triage has not judged it as it is now.' }
}

export const readIssueState = (tracker: TrackerAccess, id: string): Promise<IssueState> =>
  withRetries(() => readIssueStateOnce(tracker, id))
