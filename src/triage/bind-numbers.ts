import { type Conversation, mapQuestions, markOf, postsOf } from './conversation.ts'
import { lastWordOn, sourceOf } from './evidence.ts'
import type { Comment } from './issue.ts'
import { optionPicked } from './number-reply.ts'
import { isUndecided, type Question } from './posts.ts'
import { asTyped, mentionOf, sameLogin, unquoted } from './text.ts'

interface Pick {
  question: Question
  reply: Comment
  option: number
}

/** Each time that a person was put a question, oldest first: by its comment, or by a notice that reopened it. */
export function promptsTo(conversation: Conversation, login: string): { number: number; at: number }[] {
  const asked = conversation.questions
    .filter(({ addressee }) => sameLogin(addressee, login))
    .map(({ number }) => ({ number, at: conversation.askedAt.get(number) ?? Number.POSITIVE_INFINITY }))
  const askedAgain = postsOf(conversation, 'notice').flatMap(({ post, created }) =>
    post.about === 'reopened' && sameLogin(post.addressee, login) ? [{ number: post.number, at: created }] : [],
  )
  return [...asked, ...askedAgain].sort((a, b) => a.at - b.at)
}

/** A number counts only as the addressee's first comment after the question, with no other question in between. */
function picksFor(conversation: Conversation, question: Question): Pick[] {
  const prompts = promptsTo(conversation, question.addressee)
  return prompts.flatMap(({ number, at }, index) => {
    if (number !== question.number) return []
    const reply = conversation.remarks.find(
      ({ author, created }) => created > at && sameLogin(author, question.addressee),
    )
    if (!reply || reply.created > (prompts[index + 1]?.at ?? Number.POSITIVE_INFINITY)) return []
    const option = optionPicked(reply.text, question, conversation.settings)
    return option ? [{ question, reply, option }] : []
  })
}

function isCertain(conversation: Conversation, { question, reply }: Pick, picks: Pick[]): boolean {
  const restingOnIt = conversation.questions.find(({ decision }) => decision?.source?.id === reply.id)
  if (restingOnIt) return restingOnIt === question && restingOnIt.decision?.byNumber === true
  if (!isUndecided(question) || !isNews({ question, reply })) return false
  const askedAt = ({ number }: Question) => conversation.askedAt.get(number) ?? 0
  // Someone who took back one answer may be giving it again, and not answering their newer question.
  const isRival = (other: Question) =>
    (isUndecided(other) || other.state === 'overruled') &&
    other.asked.at < reply.updated &&
    askedAt(other) < reply.created &&
    sameLogin(other.addressee, question.addressee) &&
    !picks.some((pick) => pick.question === other && isNews(pick))
  // A colleague may have asked them something too.
  const mention = new RegExp(mentionOf(question.addressee), 'iu')
  const asksThem = ({ text, created }: Comment) =>
    created > askedAt(question) && created < reply.created && mention.test(asTyped(unquoted(text)))
  return !conversation.questions.some(isRival) && !conversation.remarks.some(asksThem)
}

const isNews = ({ question, reply }: Omit<Pick, 'option'>) => reply.updated > lastWordOn(question).at

/** Decides the questions that were answered with a bare number, and takes those replies out of the remarks. */
export function bindNumbers(conversation: Conversation): Conversation {
  const all = conversation.questions.flatMap((question) => picksFor(conversation, question))
  const picks = all.filter((pick) => isCertain(conversation, pick, all))
  const numbers = picks.map(({ reply }) => reply)
  const { body } = markOf(conversation)
  const remarks = conversation.remarks.filter((remark) => !numbers.includes(remark))

  return mapQuestions({ ...conversation, remarks, numbers }, (question) => {
    const pick = picks.findLast((each) => each.question === question && isNews(each))
    if (!pick) return question
    const { reply, option } = pick
    const decision = {
      text: question.options[option - 1] ?? '',
      by: reply.author,
      option,
      evidence: String(option),
      source: sourceOf(reply),
      mark: { at: reply.updated, body },
      answeredAt: reply.updated,
      byNumber: true,
    }
    return { ...question, state: 'decided', decision }
  })
}
