import { type Conversation, isHidden, mapQuestions } from './conversation.ts'
import { evidenceStands, lastWordOn, reopened } from './evidence.ts'
import type { Answer, Question } from './posts.ts'

function isNewer(answer: Answer, question: Question): boolean {
  const [{ mark, source }, last] = [answer.decision, lastWordOn(question)]
  return source ? mark.at > last.at : mark.at >= last.at && mark.body !== last.body
}

function answered(conversation: Conversation, question: Question, answer: Answer): Question {
  if (isHidden(conversation, question)) return question
  if (!isNewer(answer, question) || !evidenceStands(conversation, answer.decision)) return question
  if (answer.state === 'open') return { ...reopened(conversation, question), asked: answer.decision.mark }
  return { ...question, state: answer.state, decision: answer.decision }
}

/** Applies the last judgement's answers. It may be applied again, as after a crash between two writes. */
export const absorb = (conversation: Conversation): Conversation =>
  mapQuestions(conversation, (start) =>
    answersTo(conversation, start).reduce((question, answer) => answered(conversation, question, answer), start),
  )

export const answersTo = ({ judgement }: Conversation, { number }: Question) =>
  judgement?.answers.filter(({ question }) => question === number) ?? []
