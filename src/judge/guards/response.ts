import { type Conversation, type Judgement, sameLogin } from '../../triage/index.ts'
import type { Reply } from '../reply.ts'

/** A response goes to someone who wrote a comment, and belongs to their latest, so each comment gets one at most. */
export function checkResponse(
  { remarks, team }: Conversation,
  { response }: Reply,
  hasSeenCode: boolean,
): Judgement['response'] {
  if (!response?.text.trim()) return null
  const comment = remarks.findLast(({ author }) => sameLogin(author, response.to.trim().replace(/^@/, '')))
  if (!comment?.author) return null
  // Nobody can tell which of the model's words come from the code, which only the team has a right to.
  const mayRead = !hasSeenCode || team.isOnTeam(comment.author)
  if (!mayRead && team.isGuest(comment.author)) return null
  return { commentId: comment.id, to: comment.author, text: mayRead ? response.text.trim() : null, sources: [] }
}
