import { type Conversation, type Judgement, ownWords, postsOf, sameLogin } from '../../triage/index.ts'
import type { Reply } from '../reply.ts'

/** A response goes to someone who wrote a comment, and belongs to their latest, so each comment gets one at most. */
export function checkResponse(
  conversation: Conversation,
  { response }: Reply,
  hasSeenCode: boolean,
): Judgement['response'] {
  const { remarks, team, settings } = conversation
  if (!response?.text.trim()) return null
  const comment = remarks.findLast(({ author }) => sameLogin(author, response.to.trim().replace(/^@/, '')))
  if (!comment?.author) return null
  // Models like to answer a "thanks" by saying the same again.
  const isAnswered = postsOf(conversation, 'notice').some(
    ({ post }) => post.about === 'response' && sameLogin(post.addressee, comment.author),
  )
  const words = ownWords(comment.text).toLowerCase()
  if (isAnswered && !/[?？]/.test(words) && !words.includes(`@${settings.bot.toLowerCase()}`)) return null
  // Nobody can tell which of the model's words come from the code, which only the team has a right to.
  const mayRead = !hasSeenCode || team.isOnTeam(comment.author)
  if (!mayRead && team.isGuest(comment.author)) return null
  return { commentId: comment.id, to: comment.author, text: mayRead ? response.text.trim() : null, sources: [] }
}
