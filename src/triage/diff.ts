import { isDeepStrictEqual } from 'node:util'
import { type Conversation, isHidden, isLost, type Posted, postsOf } from './conversation.ts'
import { type Blocked, keyOf, type Notice, type Post, type Question, type Ready } from './posts.ts'
import { sameLogin } from './text.ts'

export type Write =
  | { action: 'create'; post: Post }
  | { action: 'edit'; commentId: string; post: Post }
  | { action: 'delete'; commentId: string }

/**
 * The writes that make the comments say what the conversation does. Any prefix of them leaves the issue truthful: a
 * stale verdict goes first, and a person's question is closed before their next is opened.
 */
export function diff(conversation: Conversation, verdict: Ready | Blocked | undefined, notices: Notice[]): Write[] {
  const { posted, copies, questions, settings } = conversation
  const isBots = ({ author }: Posted) => sameLogin(settings.bot, author)

  function ensure(post: Post): Write[] {
    const standing = posted.get(keyOf(post))
    if (!standing) return [{ action: 'create', post }]
    return isDeepStrictEqual(standing.post, post) ? [] : [{ action: 'edit', commentId: standing.id, post }]
  }

  function ensureQuestion(question: Question): Write[] {
    const standing = posted.get(keyOf(question))
    if (!standing || isBots(standing)) return ensure(question)
    const key = `record:${question.number}`
    if (!posted.has(key) && isDeepStrictEqual(standing.post, question)) return []
    return ensure({ kind: 'notice', about: 'record', key, language: question.language, question })
  }

  const stale = postsOf(conversation, 'ready', 'blocked').filter(({ post }) => post.number !== verdict?.number)
  const live = questions.filter((question) => !isLost(conversation, question) && !isHidden(conversation, question))
  return [
    ...stale.flatMap(({ post: { kind, number, language, overrule } }) =>
      ensure({ kind: 'superseded', was: kind, number, language, overrule }),
    ),
    ...copies.filter(isBots).map(({ id }): Write => ({ action: 'delete', commentId: id })),
    ...live.filter(({ state }) => state !== 'open').flatMap(ensureQuestion),
    ...live.filter(({ state }) => state === 'open').flatMap(ensureQuestion),
    ...(verdict ? ensure(verdict) : []),
    ...notices.flatMap(ensure),
  ]
}
