// The notices that are due at once: each tells one person something that an edit far up the thread would not.
import { timesAsked } from './bind-numbers.ts'
import { type Conversation, postsOf } from './conversation.ts'
import { hasSeenText } from './judged-inputs.ts'
import type { Notice } from './posts.ts'
import { isUndecided } from './question-states.ts'
import { refusalKey } from './read-comments.ts'
import type { Question } from './records.ts'
import { sameLogin } from './text.ts'

/** Explaining a refusal days later, as when an old issue is first looked at, would only puzzle. */
const EXPLAIN_REFUSALS_FOR_MS = 86_400_000

export const isUnposted = ({ noticedAt }: Conversation, { key }: Notice): boolean => !(key in noticedAt)

/** What a notice needs in order to repeat a question. */
export function repeating({ number, question, options, addressee, language }: Question) {
  return { kind: 'notice', number, question, options, addressee, language } as const
}

export const noticeKey = (about: string, { number, round }: Question): string => `${about}:${number}:${round}`

export function refusalNotices(conversation: Conversation, now: number): Notice[] {
  const { refusals, team, judgement, remarks } = conversation
  // A judgement with no recorded context dates from when such a command got no reply, and it has been dealt with.
  const dealtWith = judgement?.basis?.context === null && hasSeenText(conversation) ? remarks : []
  return refusals.flatMap(({ command, why }) => {
    const { author, restricted, created } = command.comment
    if (author === null || restricted || team.isGuest(author) || now - created > EXPLAIN_REFUSALS_FOR_MS) return []
    if (dealtWith.includes(command.comment)) return []
    const language = team.languageOf(author)
    return { kind: 'notice', about: 'refused', key: refusalKey(command), language, addressee: author, why }
  })
}

export function responseNotices(conversation: Conversation): Notice[] {
  const response = conversation.judgement?.response
  if (!response || !hasSeenText(conversation)) return []
  const { commentId, to, text, sources } = response
  const isSaid = postsOf(conversation, 'notice').some(
    ({ post }) => post.about === 'response' && text !== null && post.text === text && sameLogin(post.addressee, to),
  )
  const language = conversation.team.languageOf(to)
  return isSaid
    ? []
    : [{ kind: 'notice', about: 'response', key: `response:${commentId}`, language, addressee: to, text, sources }]
}

/** Tells people that a question is theirs to answer again, and that someone has overturned their decision. */
export function questionNotices(conversation: Conversation): Notice[] {
  return conversation.questions.flatMap((question): Notice[] => {
    const { number, addressee, overturned, state } = question
    const overturnedKey = overturned && `overturned:${number}:${overturned.id}`
    const isUntold = overturned && overturnedKey && !(overturnedKey in conversation.noticedAt)
    // One comment does for both when it is the addressee's own decision that is in dispute.
    const disputedBy = isUntold && state === 'open' && sameLogin(overturned.whose, addressee) ? overturned.by : null
    if (disputedBy !== null && overturnedKey)
      return [{ ...repeating(question), about: 'reopened', key: overturnedKey, disputedBy }]

    const notices: Notice[] = []
    if (isUntold) {
      const { whose, by } = overturned
      const how = isUndecided(question) ? 'disputed' : 'replaced'
      const language = conversation.team.languageOf(whose)
      notices.push({
        kind: 'notice',
        about: 'overturned',
        key: overturnedKey,
        language,
        number,
        addressee: whose,
        by,
        how,
      })
    }
    if (state === 'open' && timesAsked(conversation, addressee).at(-1)?.number !== number) {
      notices.push({
        ...repeating(question),
        about: 'reopened',
        key: noticeKey('reopened', question),
        disputedBy: null,
      })
    }
    return notices
  })
}
