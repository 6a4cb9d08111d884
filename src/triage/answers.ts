import type { Conversation } from './conversation.ts'
import { findEvidence, lastWordOn, latestFinding, wasWritten } from './evidence.ts'
import { type Answer, isUndecided, type Point, type Question } from './posts.ts'
import type { Reply } from './reply.ts'
import { samePoint } from './same-point.ts'
import { sameLogin } from './text.ts'

type Said = Reply['answers'][number]

export const optionOf = (options: string[], number: number | null) => (number && options[number - 1] ? number : null)

/** The question with this number; or, if it was put again to someone else, that one. */
function questionBehind({ questions }: Conversation, number: number): Question | undefined {
  const named = questions.find((question) => question.number === number)
  return named && questions.findLast((question) => samePoint(question, named))
}

/** Whether the model claims that people's new text changes a question, in words that they did not write. */
export function isUnfounded(conversation: Conversation, said: Said): boolean {
  const question = questionBehind(conversation, said.question)
  if (!question || !latestFinding(conversation, lastWordOn(question))) return false
  if (said.evidence && findEvidence(conversation, said.evidence, question)) return false
  if (isUndecided(question)) return said.status !== 'open'
  if (question.state !== 'decided') return false
  // Models like to list a settled answer again, with its old evidence.
  const { text, option } = question.decision ?? {}
  const isSame = said.decision === text || (said.option !== null && said.option === option)
  return said.status !== 'answered' || !(isSame || (said.evidence && wasWritten(conversation, said.evidence)))
}

/** What one entry of the model's `answers` does, given the points that the same reply would have asked. */
export function toAnswer(conversation: Conversation, said: Said, toAsk: Point[]): Answer | undefined {
  const question = questionBehind(conversation, said.question)
  if (!question) return undefined
  // A decision that the model disputes is neither kept nor replaced on its word: the question is put again.
  const disputed = question.state === 'decided' && isUnfounded(conversation, said)
  const evidence = disputed ? conversation.issue.summary : (said.evidence ?? '')
  const finding = disputed
    ? latestFinding(conversation, lastWordOn(question))
    : findEvidence(conversation, evidence, question)
  if (!finding) return undefined
  const option = said.status === 'answered' ? optionOf(question.options, said.option) : null
  const text = said.decision?.trim() || (option && question.options[option - 1]) || ''
  const answeredAt = finding.source ? finding.mark.at : conversation.issue.updated
  const decision = { ...finding, answeredAt, text, option, evidence, byNumber: false }
  const answer = (state: Answer['state']) => ({ question: question.number, state, decision })

  if (disputed || said.status === 'open') return question.state === 'decided' ? answer('open') : undefined
  if (said.status === 'answered') return text && text !== question.decision?.text ? answer('decided') : undefined
  if (question.number !== said.question || !(isUndecided(question) || question.state === 'decided')) return undefined
  // Asking the same person the same thing again would be a duplicate.
  const again = toAsk.find((point) => samePoint(point, question))
  if (again && sameLogin(again.addressee, question.addressee)) return undefined
  return answer(again || (!text && toAsk.length > 0) ? 'replaced' : 'moot')
}
