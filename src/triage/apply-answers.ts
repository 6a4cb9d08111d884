import type { Conversation, ConversationAt } from './conversation.ts'
import { answerableAfter, evidenceStands, reopen } from './evidence.ts'
import { transition } from './question-states.ts'
import type { Answer, Decision, Question } from './records.ts'

const EVENTS = { decided: 'answer', moot: 'makeMoot', replaced: 'replace' } as const

export const answersTo = ({ judgement }: Conversation, { number }: Question): Answer[] =>
  judgement?.answers.filter(({ question }) => question === number) ?? []

/** Applies the last judgement's answers. Applying them again, as after a crash between two writes, changes nothing. */
export function applyAnswers(conversation: ConversationAt<'evidenceChecked'>): ConversationAt<'answersApplied'> {
  const questions = conversation.questions.map((start) =>
    answersTo(conversation, start).reduce((question, answer) => applyAnswer(conversation, question, answer), start),
  )
  return { ...conversation, stage: 'answersApplied', questions }
}

function applyAnswer(conversation: Conversation, question: Question, answer: Answer): Question {
  const { state, decision } = answer
  if (question.removed || !isNewer(decision, question) || !evidenceStands(conversation, decision)) return question
  const changes = {
    overturned: answer.overturned ?? question.overturned,
    usedReactions: [...new Set([...question.usedReactions, ...answer.usedReactions])],
  }
  if (state === 'open') return reopen(conversation, question, { ...changes, asked: decision.mark })
  return transition(question, EVENTS[state], { ...changes, decision })
}

/** An edit of the issue's own text has no time, and shows only in the hash. */
function isNewer({ mark, source }: Decision, question: Question): boolean {
  const since = answerableAfter(question)
  return source ? mark.at > since.at : mark.at >= since.at && mark.body !== since.body
}
