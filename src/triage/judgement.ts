import { answersTo } from './absorb.ts'
import { optionOf, toAnswer } from './answers.ts'
import { basisOf, type Conversation } from './conversation.ts'
import { buildConversation } from './decide.ts'
import { wasWritten } from './evidence.ts'
import { applyOverrule } from './overrule.ts'
import type { Judgement } from './posts.ts'
import type { Reply } from './reply.ts'
import { sameLogin } from './text.ts'

type Raised = Reply['questions'][number]

export const addresseeOf = ({ team }: Conversation, { addressee }: Pick<Raised, 'addressee'>) =>
  team.find(addressee.trim().replace(/^@/, ''))

/** Keeps of a reply only what code can stand behind. */
export function toJudgement(conversation: Conversation, reply: Reply, unread: string[]): Judgement {
  const { issue, memory, team, settings } = conversation
  const points = reply.questions.map((point) => ({
    ...point,
    quote: point.quote && wasWritten(conversation, point.quote) ? point.quote : null,
    addressee: (addresseeOf(conversation, point) ?? team.reporter)?.login ?? '',
    recommended: optionOf(point.options, point.recommended),
  }))
  const toAsk = points.filter(({ risk }) => risk >= settings.questions.minRisk)
  const judgement = {
    basis: basisOf(conversation),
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
  return { ...judgement, basis: basisOf(applyOverrule(buildConversation(issue, { ...memory, judgement }, settings))) }
}
