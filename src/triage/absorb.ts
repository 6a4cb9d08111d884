import { basisOf, bodyOf, type Conversation, lastNumber, mapQuestions } from './conversation.ts'
import { evidenceStands, findEvidence, lastWordOn, reopened } from './evidence.ts'
import { type Answer, isUndecided, type Judgement, type Question } from './posts.ts'
import type { Reply } from './reply.ts'
import { holdsPassage, sameLogin, wordsOf } from './text.ts'

type Raised = Reply['questions'][number]

export const addresseeOf = ({ team }: Conversation, { addressee }: Pick<Raised, 'addressee'>) =>
  team.find(addressee.trim().replace(/^@/, ''))

export const isQuoted = ({ issue, remarks }: Conversation, quote: string): boolean =>
  [bodyOf(issue), ...remarks.map(({ text }) => text)].some((text) => holdsPassage(text, quote))

const optionOf = (options: string[], number: number | null) => (number && options[number - 1] ? number : null)

/** Keeps of a reply only what code can stand behind. */
export function toJudgement(conversation: Conversation, reply: Reply, unread: string[]): Judgement {
  const { team, settings } = conversation
  const points = reply.questions.map((point) => ({
    ...point,
    quote: point.quote && isQuoted(conversation, point.quote) ? point.quote : null,
    addressee: (addresseeOf(conversation, point) ?? team.reporter)?.login ?? '',
    recommended: optionOf(point.options, point.recommended),
  }))
  const toAsk = points.filter(({ risk }) => risk >= settings.questions.minRisk)
  const judgement = {
    basis: basisOf(conversation),
    lastNumber: lastNumber(conversation),
    goal: reply.goal.trim(),
    acceptance: reply.acceptance.filter((check) => check.trim()),
    obstacle: reply.feasible ? null : reply.obstacle,
    agent: team.agents.find(({ name }) => sameLogin(name, reply.agent))?.name ?? null,
    answers: [
      // The model was shown these as settled, though a crash may have kept them from their comments.
      ...conversation.questions.flatMap((question) => answersTo(conversation, question).slice(-1)),
      ...reply.answers.flatMap((answer) => toAnswer(conversation, answer, toAsk) ?? []),
    ],
    points,
    unread,
  }
  // The call saw the words behind the answers that it reports.
  return { ...judgement, basis: basisOf(absorb({ ...conversation, judgement })) }
}

function toAnswer(conversation: Conversation, said: Reply['answers'][number], toAsk: Raised[]): Answer | undefined {
  const question = conversation.questions.find(({ number }) => number === said.question)
  const finding = question && said.evidence && findEvidence(conversation, said.evidence, question)
  if (!question || !said.evidence || !finding) return undefined
  const option = said.status === 'answered' ? optionOf(question.options, said.option) : null
  const text = said.decision?.trim() || (option && question.options[option - 1]) || ''
  const answeredAt = finding.source ? finding.mark.at : conversation.issue.updated
  const decision = { ...finding, answeredAt, text, option, evidence: said.evidence, byNumber: false }
  const answer = (state: Answer['state']) => ({ question: question.number, state, decision })

  if (said.status === 'answered') return text && text !== question.decision?.text ? answer('decided') : undefined
  if (said.status === 'open') return question.state === 'decided' ? answer('open') : undefined
  if (!isUndecided(question) && question.state !== 'decided') return undefined
  // Asking the same person the same thing again would be a duplicate.
  const again = toAsk.find((point) => wordsOf(point.question) === wordsOf(question.question))
  if (again && sameLogin(again.addressee, question.addressee)) return undefined
  return answer(again || (!text && toAsk.length > 0) ? 'replaced' : 'moot')
}

function isNewer(answer: Answer, question: Question): boolean {
  const [{ mark, source }, last] = [answer.decision, lastWordOn(question)]
  return source ? mark.at > last.at : mark.at >= last.at && mark.body !== last.body
}

function answered(conversation: Conversation, question: Question, answer: Answer): Question {
  if (!isNewer(answer, question) || !evidenceStands(conversation, answer.decision)) return question
  if (answer.state === 'open') return { ...reopened(conversation, question), asked: answer.decision.mark }
  return { ...question, state: answer.state, decision: answer.decision }
}

/** Applies the last judgement's answers. It may be applied again, as after a crash between two writes. */
export const absorb = (conversation: Conversation): Conversation =>
  mapQuestions(conversation, (start) =>
    answersTo(conversation, start).reduce((question, answer) => answered(conversation, question, answer), start),
  )

const answersTo = ({ judgement }: Conversation, { number }: Question) =>
  judgement?.answers.filter(({ question }) => question === number) ?? []
