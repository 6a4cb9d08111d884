import { type BuiltConversation, type Conversation, type ConversationAt, postsOf, timeAsked } from './conversation.ts'
import { answerableAfter, sourceOf, textVersionOf } from './evidence.ts'
import type { Comment } from './issue.ts'
import { optionPicked } from './number-reply.ts'
import { ownWords } from './own-words.ts'
import { isGone, isUndecided, transition } from './question-states.ts'
import type { Decision, Question } from './records.ts'
import { asTyped, mentionOf, sameLogin } from './text.ts'

interface NumberReply {
  question: Question
  reply: Comment
  option: number
}

/** Decides the questions that were answered with a bare number, and takes those replies out of the remarks. */
export function bindNumbers(conversation: ConversationAt<'reactionsBound'>): BuiltConversation {
  const candidates = conversation.questions.flatMap((question) => numberRepliesTo(conversation, question))
  const certain = candidates.filter((candidate) => isCertain(conversation, candidate, candidates))
  // A question rests on one reply. An earlier number for it is left to the model.
  const bound = certain.filter((each) => certain.findLast(({ question }) => question === each.question) === each)
  const numbers = bound.map(({ reply }) => reply)
  const { body } = textVersionOf(conversation)

  const questions = conversation.questions.map((question) => {
    const picked = bound.find((each) => each.question === question && isUnrecorded(each))
    if (!picked) return question
    const { reply, option } = picked
    const where = { by: reply.author, source: sourceOf(reply), mark: { at: reply.updated, body } }
    return pickOption(question, option, { ...where, answeredAt: reply.updated })
  })
  const remarks = conversation.remarks.filter((remark) => !numbers.includes(remark))
  return { ...conversation, stage: 'built', questions, remarks, numbers }
}

/** The question as decided by a pick of one of its options, which no model had to read. */
export function pickOption(
  question: Question,
  option: number,
  how: Pick<Decision, 'by' | 'source' | 'mark' | 'answeredAt'>,
): Question {
  const text = question.options[option - 1]
  if (text === undefined) return question
  const decision = { ...how, text, option, evidence: String(option), byNumber: true, sources: [] }
  return transition(question, 'answer', { decision })
}

/** Each time that a person was put a question, oldest first: by its comment, or by a notice that reopened it. */
export function timesAsked(conversation: Conversation, login: string): { number: number; at: number }[] {
  const theirs = conversation.questions.filter(({ addressee }) => sameLogin(addressee, login))
  const asked = theirs.map((question) => ({ number: question.number, at: timeAsked(conversation, question) }))
  const askedAgain = postsOf(conversation, 'notice').flatMap(({ post, created }) =>
    post.about === 'reopened' && theirs.some(({ number }) => number === post.number)
      ? [{ number: post.number, at: created }]
      : [],
  )
  return [...asked, ...askedAgain].sort((a, b) => a.at - b.at)
}

/** A number counts only as the addressee's first comment after the question, with no other question in between. */
export function numberRepliesTo(conversation: Conversation, question: Question): NumberReply[] {
  const times = timesAsked(conversation, question.addressee)
  return times.flatMap(({ number, at }, index) => {
    if (number !== question.number) return []
    const reply = conversation.remarks.find(
      ({ author, created }) => created > at && sameLogin(author, question.addressee),
    )
    const next = times[index + 1]
    if (!reply || (next && reply.created > next.at)) return []
    const option = optionPicked(reply.text, question, conversation.settings)
    return option ? [{ question, reply, option }] : []
  })
}

export const isUnrecorded = ({ question, reply }: NumberReply) => reply.updated > answerableAfter(question).at

/** What closes a question afterwards does not tell which question a number was for, so its state then is what counts. */
function awaitedAnswerAt({ askedAt, saved }: Conversation, question: Question, time: number): boolean {
  const { state, decision, replacedBy } = question
  if (isUndecided(question) || state === 'overruled') return true
  // With no entry, this job is the first to see that it is gone.
  if (isGone(question)) return time <= (saved.goneAfter[question.number] ?? time)
  const replacedAt = replacedBy === null ? undefined : askedAt.get(replacedBy)
  const closedAt = replacedAt ?? decision?.answeredAt
  return closedAt !== undefined && closedAt > time
}

function isCertain(conversation: Conversation, candidate: NumberReply, candidates: NumberReply[]): boolean {
  const { question, reply } = candidate
  const restingOnIt = conversation.questions.find(({ decision }) => decision?.source?.id === reply.id)
  if (restingOnIt) return restingOnIt === question && restingOnIt.decision?.byNumber === true
  if (!isUndecided(question) || !isUnrecorded(candidate)) return false

  // Someone who took back one answer may be giving it again, and not answering their newer question.
  const couldBeMeant = (other: Question) =>
    awaitedAnswerAt(conversation, other, reply.updated) &&
    other.asked.at < reply.updated &&
    timeAsked(conversation, other) < reply.created &&
    sameLogin(other.addressee, question.addressee) &&
    !candidates.some((each) => each.question === other && isUnrecorded(each))
  // A colleague may have asked them something too.
  const mention = new RegExp(mentionOf(question.addressee), 'iu')
  const asksThem = ({ text, created }: Comment) =>
    created > timeAsked(conversation, question) && created < reply.created && mention.test(asTyped(ownWords(text)))
  return !conversation.questions.some(couldBeMeant) && !conversation.remarks.some(asksThem)
}
