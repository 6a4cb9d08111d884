import { isDeepStrictEqual } from 'node:util'
import { unnamedUnread } from './ask.ts'
import { type Conversation, currentVerdict, isDeleted, type Posted, postsOf } from './conversation.ts'
import { inputsOf, isSameText } from './judged-inputs.ts'
import { assumedPoints, assumptionOf, pendingPoints, recommendationOf } from './points.ts'
import { type Blocked, keyOf, type Ready, type Verdict } from './posts.ts'
import type { JudgedInputs } from './records.ts'
import { askedQuestions } from './saved-state.ts'
import { hashOf } from './text.ts'

const MOST_ISSUES = 10

/** Names a question and its outcome as they were recorded, so that a translation lapses when they change. */
export const translationKey = ({ question, text }: { question: string; text: string | null }): string =>
  hashOf(question, text)

/** The verdict that stands, unless it repeats restricted text and so cannot be kept. */
export function keptVerdict(conversation: Conversation): Posted<Verdict> | undefined {
  const verdict = currentVerdict(conversation)
  return verdict && !conversation.leakingKeys.includes(keyOf(verdict.post)) ? verdict : undefined
}

/** The `ready` comment, if an agent has ended a run since it was posted. */
export function builtReady(conversation: Conversation): Posted<Ready> | undefined {
  const verdict = keptVerdict(conversation)
  if (verdict?.post.kind !== 'ready') return undefined
  const hasEnded = postsOf(conversation, 'notice').some(
    ({ post, created }) => 'verdict' in post && created > verdict.created,
  )
  return hasEnded ? { ...verdict, post: verdict.post } : undefined
}

/** Changes with a new `ready` comment or a `recheck`, and not when a verdict is confirmed in place. */
export const runIdOf = ({ id, post }: Posted<Ready>): string => `${id}:${post.basis.recheck ?? ''}`

/** A verdict that confirms the standing one keeps its number, and so its comment. */
function verdictFields(conversation: Conversation, reader: string | null, confirms: (standing: Verdict) => boolean) {
  const standing = keptVerdict(conversation)?.post
  const numbers = postsOf(conversation, 'ready', 'blocked', 'superseded').map(({ post }) => post.number)
  return {
    number: standing && confirms(standing) ? standing.number : Math.max(0, ...numbers) + 1,
    language: conversation.team.languageOf(reader),
    overrule: conversation.overrule,
    ...unnamedUnread(conversation),
  }
}

export type Block = Pick<Blocked, 'reason'> & Partial<Pick<Blocked, 'lead' | 'detail' | 'items' | 'issues'>>

export function blockedVerdict(conversation: Conversation, block: Block): Blocked {
  const { judgement, team } = conversation
  const { reason, lead = team.lead?.login ?? null, detail = null, items = [], issues = [] } = block
  // An edit notifies nobody, so another reader gets a comment of their own.
  const confirms = (standing: Verdict) =>
    standing.kind === 'blocked' && standing.reason === reason && (reason !== 'postponed' || standing.lead === lead)
  const points = [...pendingPoints(conversation), ...assumedPoints(conversation)]
  return {
    kind: 'blocked',
    ...verdictFields(conversation, lead, confirms),
    ...{ reason, lead, detail, items },
    issues: issues.slice(0, MOST_ISSUES),
    moreIssues: Math.max(0, issues.length - MOST_ISSUES),
    // What was looked at in the code stays in the database, since anyone who reads the issue can decode a marker.
    judgement: judgement && { ...judgement, answers: [], points, code: null, response: null, seen: [] },
  }
}

/** What the work is asked to achieve. The lead's approval of a plan, which has `details`, is no part of that. */
function orderOf(
  { goal, acceptance, decisions, assumptions, recalled }: Omit<Ready, 'number'>,
  { questions }: Conversation,
) {
  const isApproval = (number: number) => questions.some((one) => one.number === number && one.details.length > 0)
  return [goal, acceptance, decisions.filter(({ number }) => !isApproval(number)), assumptions, recalled]
}

/** The standing comment's record is kept while it is true, so that nothing but a real change edits the comment. */
function basisFor(conversation: Conversation, standing: Ready | undefined): JudgedInputs {
  const { team: _, ...inputs } = inputsOf(conversation)
  const isTrue = standing && standing.basis.settled === inputs.settled && isSameText(conversation, standing.basis)
  return isTrue ? standing.basis : inputs
}

export function readyVerdict(conversation: Conversation, overruledBy: string | null): Ready {
  const { judgement, issue, questions, waived, team } = conversation
  const kept = keptVerdict(conversation)?.post
  const standing = kept?.kind === 'ready' ? kept : undefined
  const assumed = assumedPoints(conversation)
  const withdrawn = questions.filter(({ state }) => ['moot', 'overruled', 'deleted'].includes(state))

  const ready: Ready = {
    kind: 'ready',
    ...verdictFields(conversation, team.reporter?.login ?? null, () => standing !== undefined),
    basis: basisFor(conversation, standing),
    goal: judgement?.goal || issue.summary,
    acceptance: judgement?.acceptance ?? [],
    files: judgement?.files ?? [],
    agent: team.agents.find(({ name }) => name === judgement?.agent)?.name ?? null,
    decisions: questions.flatMap(({ number, question, state, decision }) =>
      state === 'decided' && decision ? [{ number, question, text: decision.text, by: decision.by }] : [],
    ),
    recalled: judgement?.recalled ?? [],
    assumptions: [
      ...withdrawn.map((each) => ({ question: each.question, text: assumptionOf(each) })),
      ...[...waived, ...assumed].map((point) => ({ question: point.question, text: recommendationOf(point) })),
    ],
    assumed,
    waived,
    overruledBy,
    lost: askedQuestions(conversation).filter(({ post }) => isDeleted(conversation, post)),
    translations: judgement?.translations ?? [],
    keywords: judgement?.keywords ?? [],
    sources: judgement?.sources ?? null,
    handedOver: team.assignedToAgent || standing?.handedOver === true,
  }

  // A run that has ended was built on the old order. Only a new `ready` comment has the work done again.
  const built = builtReady(conversation)?.post
  const isNewOrder = built && !isDeepStrictEqual(orderOf(built, conversation), orderOf(ready, conversation))
  return isNewOrder ? { ...ready, ...verdictFields(conversation, team.reporter?.login ?? null, () => false) } : ready
}
