import type { Conversation, Write } from '../triage/index.ts'
import type { YouTrack } from '../youtrack/client.ts'
import { renderComment } from '../youtrack/comments/render.ts'

/** Makes the writes in order, and returns the conversation with the times of what was posted. */
export async function applyWrites(
  youtrack: YouTrack,
  conversation: Conversation,
  writes: Write[],
  signal?: AbortSignal,
) {
  const { issue, settings } = conversation
  const [askedAt, noticedAt] = [new Map(conversation.askedAt), { ...conversation.noticedAt }]
  for (const write of writes) {
    signal?.throwIfAborted()
    if (write.action === 'delete') {
      await youtrack.deleteComment(issue.id, write.commentId)
      continue
    }
    const text = renderComment(write.post, settings.bot)
    if (write.action === 'edit') {
      await youtrack.editComment(issue.id, write.commentId, text)
      continue
    }
    const { created } = await youtrack.createComment(issue.id, text)
    if (write.post.kind === 'question') askedAt.set(write.post.number, created)
    if (write.post.kind === 'notice') noticedAt[write.post.key] = created
  }
  return { ...conversation, askedAt, noticedAt }
}
