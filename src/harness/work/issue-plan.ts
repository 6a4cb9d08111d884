import { existsSync } from 'node:fs'
import type { IssueState, ReadyIssueState } from '../../app/issue-state.ts'
import type { Repository } from '../../git/repository.ts'
import { describeIssue } from '../../judge/index.ts'
import { readText } from '../../lib/files.ts'
import { withRetries } from '../../lib/retry.ts'
import { oneLine } from '../../lib/text.ts'
import type { Model } from '../../model/client.ts'
import type { Part } from '../../model/prompt.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import type { Issue } from '../../triage/index.ts'
import { assumptionOf, bodyOf, isUndecided, type Question, type Ready, recommendationOf } from '../../triage/index.ts'
import { type Decision, type DecisionDraft, optionsText, sameQuestion } from '../plan/decisions.ts'
import { FILES, type PlanFolder, writeWhole } from '../plan/folder.ts'
import { quoted, renderPlan } from '../plan/new-plan.ts'
import { withDecided, withDecision, withRules } from '../plan/plan-file.ts'
import { draftPlan, planPrompt, type Request } from '../plan/planner.ts'
import { escapeInline, redacted } from '../plan/text.ts'
import type { Run } from '../run/run.ts'
import type { Tracker } from './worker.ts'

/** A decision from the tracker ends in its question's number. What follows that is a person's note. */
const FROM_TRACKER = /^.*\(question \d+\)/s

export const slugOf = ({ key }: Issue): string => key.toLowerCase()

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

/** What triage has asked and settled, as rows. A question that came from a row goes back to it, even once replaced. */
function decisionsOf({ conversation }: IssueState): DecisionDraft[] {
  const rows = [
    ...conversation.waived.map((point) => ({ ...point, decision: assumed(recommendationOf(point)) })),
    ...conversation.questions
      .filter(({ state, origin }) => state !== 'replaced' || origin)
      .map((each) => ({ ...each, question: each.origin ?? each.question, decision: decisionOf(each) })),
  ].map(({ question, options, decision }) => ({ question, options: optionsText(options), decision }))
  return rows.filter((row) => rows.findLast((other) => sameQuestion(row, other)) === row)
}

export async function planIssue(
  tools: Tracker & { model: Model; repository: Repository },
  look: IssueState,
  folder: PlanFolder,
) {
  const { conversation, ready } = look
  const { issue } = conversation
  const files = await tools.repository.files()
  const requestWith = (context: Part[]): Request => ({
    title: issue.summary,
    description: issue.description,
    context,
    decisions: decisionsOf(look),
    goal: ready?.post.goal,
    acceptance: ready?.post.acceptance,
  })
  const shown = await withRetries(() =>
    describeIssue(conversation, tools, (parts) => planPrompt(requestWith(parts), files)),
  )
  const draft = await draftPlan(tools.model, requestWith(shown.parts), files)
  const texts = renderPlan(redacted({ ...draft, unread: shown.unread }, tools.redact))
  folder.create({ ...texts, [FILES.request]: tools.redact(bodyOf(issue)) })
}

/** Brings a plan up to date with the verdict that stands now. */
export function carryOver({ folder, redact }: Run, look: ReadyIssueState): void {
  const { decisions, rules } = folder.read()
  const edits = redacted(decisionsOf(look), redact).flatMap((draft) => {
    const row = decisions.find((known) => sameQuestion(known, draft))
    if (!row) return [withDecision(draft)]
    return draft.decision && !row.decision?.includes(draft.decision)
      ? [withDecided(row, renewed(row, draft.decision))]
      : []
  })
  const [copy, body] = [folder.path(FILES.request), redact(bodyOf(look.conversation.issue))]
  const isEdited = existsSync(copy) && readText(copy) !== body
  const news = newsOf(redacted(look.ready.post, redact), rules, isEdited ? body : '')
  folder.edit(FILES.plan, ...edits, ...(news ? [withRules(news)] : []))
  if (isEdited) writeWhole(copy, body)
}

function renewed({ decision: old }: Decision, decision: string): string {
  if (!old) return decision
  return FROM_TRACKER.test(old) ? old.replace(FROM_TRACKER, () => decision) : `${decision} It replaces: ${old}`
}

/** Added below the rules, not written over them, since a person may have edited those. */
function newsOf(ready: Ready, rules: string, request: string): string {
  const isNew = (text: string) => !rules.includes(text)
  const [goal, acceptance] = [escapeInline(ready.goal), ready.acceptance.map(escapeInline)]
  if (!request && ![goal, ...acceptance].some(isNew)) return ''
  return renderPrompt('plan-update', { goal, acceptance, request: request && quoted(request) })
}
