import type { IssueState } from '../../app/issue-state.ts'
import { oneLine } from '../../lib/text.ts'
import { assumptionOf, isUndecided, type Question, type Ready, recommendationOf } from '../../triage/index.ts'
import { type Decision, type DecisionDraft, optionsText, sameQuestion } from '../plan/decisions.ts'
import type { Edit } from '../plan/folder.ts'
import { withDecided, withDecision } from '../plan/plan-file.ts'

/** The `origin` of the question that asks the lead to approve a plan. */
export const PLAN_APPROVAL = 'Is the plan approved?'

/** A decision from the tracker ends by saying where it comes from. What follows that is a person's note. */
const FROM_TRACKER = /^.*\((?:question \d+|stated in the ready comment)\)/s
/** These rows were never asked on this issue, and hold only while the `ready` comment lists them. */
const STATED = '(stated in the ready comment)'
const WITHDRAWN = `Withdrawn. Where a step relies on what was assumed here, the latest goal and "Done when" lines hold instead ${STATED}`

const assumed = (text: string | null) =>
  text ? `Assumed, with no answer: ${oneLine(text)}` : 'Left to whoever does the work'

function decisionOf(question: Question): string | undefined {
  const { state, decision, number } = question
  if (isUndecided(question)) return undefined
  if (state === 'replaced') return `Asked anew, so a later decision holds (question ${number})`
  if (state !== 'decided' || !decision) return `${assumed(assumptionOf(question))} (question ${number})`
  const who = decision.by ? `Decided by ${decision.by}` : 'Decided in the description'
  const why = decision.byNumber ? `who chose option ${decision.option}` : `in the words "${decision.evidence}"`
  return oneLine(`${decision.text} — ${who}, ${why} (question ${number})`)
}

function statedIn(ready: Ready): DecisionDraft[] {
  const assumptions = ready.assumed.map((point) => ({
    question: point.question,
    options: optionsText(point.options),
    decision: `${assumed(recommendationOf(point))} ${STATED}`,
  }))
  const recalled = ready.recalled.map(({ issue, question, text, by }) => ({
    question,
    options: '',
    decision: oneLine(`${text} — Decided ${by ? `by ${by} ` : ''}on ${issue} ${STATED}`),
  }))
  return [...assumptions, ...recalled]
}

/** What triage has asked, settled and assumed, as rows. Of two rows with one question, the later holds. */
export function decisionsOf({ conversation, ready }: IssueState): DecisionDraft[] {
  const waived = conversation.waived.map((point) => ({
    question: point.question,
    options: optionsText(point.options),
    decision: assumed(recommendationOf(point)),
  }))
  const asked = conversation.questions
    .filter(({ origin }) => origin !== PLAN_APPROVAL)
    // A question that came from a row goes back to that row, even once it is replaced.
    .filter(({ state, origin }) => state !== 'replaced' || origin)
    .map((each) => ({
      question: each.origin ?? each.question,
      options: optionsText(each.options),
      decision: decisionOf(each),
    }))
  const rows = [...(ready ? statedIn(ready.post) : []), ...waived, ...asked]
  return rows.filter((row) => rows.findLast((other) => sameQuestion(row, other)) === row)
}

/** The lead's answers to earlier plans, but for option 1, which approves. */
export const objectionsIn = ({ conversation }: IssueState): string[] =>
  conversation.questions.flatMap(({ origin, decision }) => {
    if (origin !== PLAN_APPROVAL || !decision || decision.option === 1) return []
    return decision.byNumber ? decision.text : `${decision.text} In their words: "${decision.evidence}"`
  })

/** The edits that bring a plan's `rows` up to date with the `current` decisions of its issue. */
export function decisionEdits(rows: Decision[], current: DecisionDraft[]): Edit[] {
  const dropped = rows.filter((row) => isStated(row) && !current.some((draft) => sameQuestion(row, draft)))
  const withdrawals = dropped.map(({ question }) => ({ question, options: '', decision: WITHDRAWN }))
  return [...current, ...withdrawals].flatMap((draft) => {
    const row = rows.find((known) => sameQuestion(known, draft))
    if (!row) return [withDecision(draft)]
    if (!draft.decision || row.decision?.includes(draft.decision)) return []
    // A person's own decision in the plan, or a question that is open there, beats what triage only stated.
    if (isStated(draft) && !FROM_TRACKER.test(row.decision ?? '')) return []
    // The options of a withdrawn assumption go too, or the agent would still read the old one.
    return [withDecided(row, replacing(row, draft.decision), isStated(row) ? draft.options : undefined)]
  })
}

const isStated = ({ decision }: DecisionDraft) => decision?.includes(STATED) ?? false

function replacing({ decision: old }: Decision, decision: string): string {
  if (!old) return decision
  return FROM_TRACKER.test(old) ? old.replace(FROM_TRACKER, () => decision) : `${decision} It replaces: ${old}`
}
