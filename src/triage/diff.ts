import { isDeepStrictEqual } from 'node:util'
import { mapStrings } from '../lib/map-strings.ts'
import { type Conversation, commentOf, isDeleted, isRestricted, type Posted, postsOf } from './conversation.ts'
import { keyOf, type Notice, type Post, type Verdict } from './posts.ts'
import type { Question } from './records.ts'
import { withoutIssueText } from './run-notices.ts'
import { sameLogin } from './text.ts'

export type Write =
  | { action: 'create'; post: Post }
  | { action: 'edit'; commentId: string; post: Post }
  | { action: 'delete'; commentId: string }

export interface Wanted {
  questions: Question[]
  verdict: Verdict | undefined
  notices: Notice[]
}

/**
 * The writes that make the comments say what is wanted. Any prefix of them leaves the issue truthful: a stale verdict
 * goes first, and a person's question is closed before their next is opened.
 */
export function diff(conversation: Conversation, wanted: Wanted, redact: (text: string) => string): Write[] {
  const { posted, copies, settings, leakingKeys } = conversation
  const { verdict, notices } = wanted
  const isBots = ({ author }: Posted) => sameLogin(settings.bot, author)

  /** A marker is encoded, so secrets are blanked out here, before it is. */
  function ensure(unredacted: Post): Write[] {
    const post = mapStrings(unredacted, redact)
    const standing = posted.get(keyOf(post))
    if (!standing) return [{ action: 'create', post }]
    const isRight = !standing.lostMarker && isDeepStrictEqual(standing.post, post)
    return isRight ? [] : [{ action: 'edit', commentId: standing.id, post }]
  }

  /** The bot may not edit a comment that an agent posted under its own login, so it keeps a record beside it. */
  function ensureQuestion(question: Question): Write[] {
    const standing = commentOf(conversation, question)
    if (!standing || isBots(standing)) return ensure(question)
    const key = `record:${question.number}`
    if (!posted.has(key) && !standing.lostMarker && isDeepStrictEqual(standing.post, question)) return []
    return ensure({ kind: 'notice', about: 'record', key, language: question.language, question })
  }

  const stale = postsOf(conversation, 'ready', 'blocked').filter(({ post }) => post.number !== verdict?.number)
  const isLeaking = (post: Post) => leakingKeys.includes(keyOf(post))
  const standingNotices = postsOf(conversation, 'notice')
  const leaking = standingNotices.filter(({ post }) => isLeaking(post) && !('verdict' in post))
  const needless = copies.filter((copy) => isBots(copy) && !copy.hasOtherText?.())
  const shown = wanted.questions.filter((one) => !isDeleted(conversation, one) && !isRestricted(conversation, one))
  // A run's comment repeats the checks of the verdict that it worked to. It goes first, while that verdict still shows why.
  const hasLeakingVerdict = stale.some(({ post }) => isLeaking(post))
  const runs = standingNotices.filter(isBots).filter(({ post }) => hasLeakingVerdict || isLeaking(post))
  return [
    ...runs.flatMap(({ post }) => ('verdict' in post ? ensure(withoutIssueText(post)) : [])),
    ...stale.flatMap(({ post: { kind, number, language, overrule } }) =>
      ensure({ kind: 'superseded', was: kind, number, language, overrule }),
    ),
    ...leaking.flatMap(({ post: { key, language } }) => ensure({ kind: 'notice', about: 'removed', key, language })),
    ...needless.map(({ id }): Write => ({ action: 'delete', commentId: id })),
    ...shown.filter(({ state }) => state !== 'open').flatMap(ensureQuestion),
    ...notices.filter(({ about }) => about === 'response').flatMap(ensure),
    ...shown.filter(({ state }) => state === 'open').flatMap(ensureQuestion),
    ...(verdict ? ensure(verdict) : []),
    ...notices.filter(({ about }) => about !== 'response').flatMap(ensure),
  ]
}
