import { type Conversation, currentVerdict } from './conversation.ts'
import { textVersionOf } from './evidence.ts'
import { contextHashOf } from './judged-inputs.ts'
import { keyOf, type SavedState } from './posts.ts'
import { isGone } from './question-states.ts'

/** The questions that were posted. One that is not posted yet is left out, or it would pass for deleted. */
export const askedQuestions = ({ questions, askedAt }: Conversation): SavedState['questions'] =>
  questions.flatMap((post) => {
    const postedAt = askedAt.get(post.number)
    return postedAt === undefined ? [] : [{ post, postedAt }]
  })

function goneAfter(conversation: Conversation): SavedState['goneAfter'] {
  const { questions, saved } = conversation
  const { at } = textVersionOf(conversation)
  return Object.fromEntries(questions.filter(isGone).map(({ number }) => [number, saved.goneAfter[number] ?? at]))
}

/** What the database should keep of a conversation. */
export function toSavedState(conversation: Conversation, reminders = conversation.saved.reminders): SavedState {
  const { judgement, noticedAt, overrule, waived, saved, issue, leakingKeys } = conversation
  const verdict = currentVerdict(conversation)
  const keepsVerdict = verdict && !leakingKeys.includes(keyOf(verdict.post))
  return {
    judgement,
    questions: askedQuestions(conversation),
    goneAfter: goneAfter(conversation),
    notices: noticedAt,
    verdict: keepsVerdict ? { post: verdict.post, postedAt: verdict.created } : null,
    overrule,
    waived,
    firstContext: saved.firstContext ?? contextHashOf(issue),
    botLogins: [...new Set([...saved.botLogins, conversation.settings.bot])],
    reminders,
  }
}
