import { type Conversation, keyOf, type Posted, type Write } from '../triage/index.ts'
import type { YouTrack } from '../youtrack/client.ts'
import { renderComment } from '../youtrack/comments/render.ts'

/** Makes the writes in order, and returns the conversation with its comments as they now stand. */
export async function writeComments(
  youtrack: YouTrack,
  conversation: Conversation,
  writes: Write[],
  signal: AbortSignal,
): Promise<Conversation> {
  const { issue, settings } = conversation
  const posted = new Map<string, Posted>(conversation.posted)
  const askedAt = new Map(conversation.askedAt)
  const noticedAt = { ...conversation.noticedAt }
  for (const write of writes) {
    signal.throwIfAborted()
    if (write.action === 'delete') {
      await youtrack.deleteComment(issue.id, write.commentId)
      continue
    }
    const { post } = write
    const text = renderComment(post, settings.bot)
    const standing = posted.get(keyOf(post))
    if (write.action === 'edit' && standing) {
      await youtrack.editComment(issue.id, write.commentId, text)
      posted.set(keyOf(post), { ...standing, post })
      continue
    }
    const { id, created } = await youtrack.createComment(issue.id, text)
    posted.set(keyOf(post), { id, author: settings.bot, text, created, updated: created, post })
    if (post.kind === 'question') askedAt.set(post.number, created)
    if (post.kind === 'notice') noticedAt[post.key] = created
  }
  return { ...conversation, posted, askedAt, noticedAt }
}

/** Such as "create question 2" or "edit ready", for the run log. */
export function describeWrite(write: Write): string {
  if (write.action === 'delete') return 'delete copy'
  const { action, post } = write
  return post.kind === 'question' ? `${action} question ${post.number}` : `${action} ${post.kind}`
}
