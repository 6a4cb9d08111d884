import { answersTo } from './absorb.ts'
import { basisOf, bodyOf, type Conversation, lastNumber } from './conversation.ts'
import { understand } from './decide.ts'
import { findEvidence } from './evidence.ts'
import { applyOverrule } from './overrule.ts'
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
  const { issue, memory, team, settings } = conversation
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
  // The call saw the words behind the answers that it reports, and the questions that an overrule is about to waive.
  return { ...judgement, basis: basisOf(applyOverrule(understand(issue, { ...memory, judgement }, settings))) }
}

/** The question with this number; or, if it was put again to someone else, that one. */
export function questionBehind({ questions }: Conversation, number: number): Question | undefined {
  const named = questions.find((question) => question.number === number)
  return named && questions.findLast(({ question }) => wordsOf(question) === wordsOf(named.question))
}

function toAnswer(conversation: Conversation, said: Reply['answers'][number], toAsk: Raised[]): Answer | undefined {
  const question = questionBehind(conversation, said.question)
  const finding = question && said.evidence && findEvidence(conversation, said.evidence, question)
  if (!question || !said.evidence || !finding) return undefined
  const option = said.status === 'answered' ? optionOf(question.options, said.option) : null
  const text = said.decision?.trim() || (option && question.options[option - 1]) || ''
  const answeredAt = finding.source ? finding.mark.at : conversation.issue.updated
  const decision = { ...finding, answeredAt, text, option, evidence: said.evidence, byNumber: false }
  const answer = (state: Answer['state']) => ({ question: question.number, state, decision })

  if (said.status === 'withdrawn' && question.number !== said.question) return undefined
  if (said.status === 'answered') return text && text !== question.decision?.text ? answer('decided') : undefined
  if (said.status === 'open') return question.state === 'decided' ? answer('open') : undefined
  if (!isUndecided(question) && question.state !== 'decided') return undefined
  // Asking the same person the same thing again would be a duplicate.
  const again = toAsk.find((point) => wordsOf(point.question) === wordsOf(question.question))
  if (again && sameLogin(again.addressee, question.addressee)) return undefined
  return answer(again || (!text && toAsk.length > 0) ? 'replaced' : 'moot')
}
