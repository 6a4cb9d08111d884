import { isDeepStrictEqual } from 'node:util'
import { basisOf, type Conversation, currentVerdict, isLost, postsOf } from './conversation.ts'
import { pendingPoints, unnamedUnread } from './held.ts'
import type { Blocked, Point, Question, Ready } from './posts.ts'
import { remember } from './recall.ts'

/** A confirmed verdict keeps its number, and so its comment. */
function frame(
  conversation: Conversation,
  reader: string | undefined,
  confirms: (standing: Ready | Blocked) => boolean,
) {
  const standing = currentVerdict(conversation)?.post
  const numbers = postsOf(conversation, 'ready', 'blocked', 'superseded').map(({ post }) => post.number)
  return {
    number: standing && confirms(standing) ? standing.number : Math.max(0, ...numbers) + 1,
    language: conversation.team.languageOf(reader),
    overrule: conversation.overrule,
    unread: unnamedUnread(conversation),
  }
}

export function blockedVerdict(conversation: Conversation, reason: Blocked['reason'], detail: string | null): Blocked {
  const { judgement, team } = conversation
  return {
    kind: 'blocked',
    ...frame(conversation, team.lead?.login, (standing) => standing.kind === 'blocked' && standing.reason === reason),
    reason,
    lead: team.lead?.login ?? null,
    detail,
    judgement: judgement && { ...judgement, answers: [], points: pendingPoints(conversation) },
  }
}

export const recommendationOf = ({ options, recommended }: Point): string | null =>
  (recommended && options[recommended - 1]) || null

/** What the work will take for granted in place of an answer. Nothing was recommended for a moot question's new facts. */
export const assumptionOf = (question: Question): string | null =>
  question.state === 'moot' ? question.decision?.text || null : recommendationOf(question)

export function readyVerdict(conversation: Conversation, overruledBy: string | null): Ready {
  const { judgement, issue, questions, waived, team } = conversation
  const decisions = questions.flatMap(({ number, question, state, decision }) =>
    state === 'decided' && decision ? [{ number, question, text: decision.text, by: decision.by }] : [],
  )
  // Work that is finished was built on the old decisions. Only a new `ready` comment has it done again.
  const declaredAt = currentVerdict(conversation)?.created ?? 0
  const isBuilt = postsOf(conversation, 'notice').some(
    ({ post, created }) => post.about === 'finished' && created > declaredAt,
  )
  const confirms = (standing: Ready | Blocked) =>
    standing.kind === 'ready' && (!isBuilt || isDeepStrictEqual(standing.decisions, decisions))
  const withdrawn = questions.filter(({ state }) => ['moot', 'overruled', 'deleted'].includes(state))
  return {
    kind: 'ready',
    ...frame(conversation, team.reporter?.login, confirms),
    // The team may change under a ready issue, and that is no reason to edit its comment.
    basis: { ...basisOf(conversation), team: '' },
    goal: judgement?.goal || issue.summary,
    acceptance: judgement?.acceptance ?? [],
    agent: team.agents.find(({ name }) => name === judgement?.agent)?.name ?? null,
    decisions,
    assumptions: [
      ...withdrawn.map((each) => ({ question: each.question, text: assumptionOf(each) })),
      ...waived.map((point) => ({ question: point.question, text: recommendationOf(point) })),
    ],
    overruledBy,
    lost: remember(conversation).questions.filter(({ post }) => isLost(conversation, post)),
    waived,
  }
}
