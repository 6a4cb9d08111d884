import { renderComment } from '../comments/render.ts'
import { Fault } from '../errors.ts'
import { patiently } from '../retry.ts'
import type { Repository } from '../run/git.ts'
import type { Runner } from '../run/run.ts'
import type { Gather } from '../service/material.ts'
import type { Conversation, Posted } from '../triage/conversation.ts'
import { decide, type Status, standingReady, understand } from '../triage/decide.ts'
import { isUndecided, keyOf, NO_MEMORY, type Post, type Ready } from '../triage/posts.ts'
import { type Settings, whyIgnored } from '../triage/team.ts'
import type { YouTrack } from '../youtrack/client.ts'

export interface Tracker extends Pick<Runner, 'redact'> {
  youtrack: YouTrack
  settings: Settings
  gather: Gather
}

/** One agent, at work in one checkout. */
export interface Worker extends Runner, Tracker {
  name: string
  repository: Repository
}

/** An issue as it stands now. */
export interface Look {
  conversation: Conversation
  /** The `ready` comment, if it still matches the issue. */
  ready: Posted<Ready> | undefined
  status: Status
  reason: string
}

export type ReadyLook = Look & { ready: Posted<Ready> }

export const isReady = (look: Look): look is ReadyLook => look.ready !== undefined

async function read({ youtrack, settings }: Tracker, id: string): Promise<Look> {
  const issue = await youtrack.issue(id)
  if (!issue) throw new Fault('issue', `${id} does not exist, or this account may not see it.`, { status: 404 })
  const conversation = understand(issue, NO_MEMORY, settings)
  const ignored = whyIgnored(issue, settings)
  if (ignored) return { conversation, ready: undefined, status: 'ignored', reason: ignored }
  const ready = standingReady(issue, settings)
  const { status, reason } = decide(conversation, 0)
  if (ready || status === 'paused' || status === 'blocked') return { conversation, ready, status, reason }
  // With no database, the rules cannot tell a question that waits for people from one that waits for the model.
  const asked = conversation.questions.find(isUndecided)
  if (asked) return { conversation, ready, status: 'waiting', reason: `Question ${asked.number} has no answer yet.` }
  return { conversation, ready, status: 'queued', reason: 'Triage has not judged it as it is now.' }
}

export const lookAt = (tracker: Tracker, id: string): Promise<Look> => patiently(() => read(tracker, id))

/** Posts the comment unless its key is taken. Each try reads first, since a request that failed may have gone through. */
export function postOnce(tracker: Tracker, id: string, post: Post): Promise<void> {
  return patiently(async () => {
    const { conversation } = await read(tracker, id)
    if (conversation.posted.has(keyOf(post))) return
    await tracker.youtrack.createComment(id, renderComment(post, tracker.settings.bot))
  })
}
