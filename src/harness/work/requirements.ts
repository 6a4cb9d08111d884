import type { ReadyIssueState } from '../../app/issue-state.ts'
import { hashOf } from '../../triage/index.ts'
import { PLAN_APPROVAL } from './issue-plan.ts'

export interface Requirement {
  text: string
  isDecision: boolean
}

/** What the work must meet: the "done when" lines, or else the goal, and then the decisions. */
export function requirementsOf({ ready, conversation }: ReadyIssueState): Requirement[] {
  const { goal, acceptance, decisions, recalled } = ready.post
  const approvals = conversation.questions.filter(({ origin }) => origin === PLAN_APPROVAL).map(({ number }) => number)
  const aboutWork = [...decisions.filter(({ number }) => !approvals.includes(number)), ...recalled]
  const doneWhen = acceptance.length || aboutWork.length ? acceptance : [goal]
  return [
    ...doneWhen.map((text) => ({ text, isDecision: false })),
    ...aboutWork.map(({ question, text }) => ({ text: `${question} → ${text}`, isDecision: true })),
  ]
}

/** Changes when the goal, a "done when" line, a decision or an assumption does. */
export function requirementsHash(state: ReadyIssueState): string {
  const { goal, assumptions } = state.ready.post
  return hashOf(goal, requirementsOf(state), assumptions)
}
