import { Fault } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import {
  buildConversation,
  type Conversation,
  currentReady,
  decide,
  isUndecided,
  NOTHING_SAVED,
  type Posted,
  type Ready,
  type Settings,
  type Status,
  whyIgnored,
} from '../triage/index.ts'
import type { YouTrack } from '../youtrack/client.ts'

/** All that a command needs to follow an issue without the service's database. */
export interface TrackerAccess {
  youtrack: YouTrack
  settings: Settings
}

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

export async function readIssueStateOnce({ youtrack, settings }: TrackerAccess, id: string): Promise<IssueState> {
  const issue = await youtrack.issue(id)
  if (!issue) throw new Fault('issue', `${id} does not exist, or this account may not see it.`, { status: 404 })
  const conversation = buildConversation(issue, NOTHING_SAVED, settings)
  const ignored = whyIgnored(issue, settings)
  if (ignored) return { conversation, ready: undefined, status: 'ignored', reason: ignored }
  const ready = currentReady(issue, settings)
  const { status, reason } = decide(conversation, 0)
  if (ready || status === 'paused' || status === 'blocked') return { conversation, ready, status, reason }
  // With no database, the rules cannot tell a question that waits for people from one that waits for the model.
  const asked = conversation.questions.find(isUndecided)
  if (asked) return { conversation, ready, status: 'waiting', reason: `Question ${asked.number} has no answer yet.` }
  return { conversation, ready, status: 'queued', reason: 'Triage has not judged it as it is now.' }
}

export const readIssueState = (tracker: TrackerAccess, id: string): Promise<IssueState> =>
  withRetries(() => readIssueStateOnce(tracker, id))
