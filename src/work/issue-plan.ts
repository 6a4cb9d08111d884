import { existsSync } from 'node:fs'
import { readText } from '../files.ts'
import type { Model } from '../model/client.ts'
import { renderPrompt } from '../model/prompt-file.ts'
import { issueParts, type Material } from '../model/triage-prompt.ts'
import { type Decision, type DecisionDraft, optionsText, sameQuestion } from '../plan/decisions.ts'
import { FILES, type PlanFolder, writeWhole } from '../plan/folder.ts'
import { quoted, renderPlan } from '../plan/new-plan.ts'
import { withDecided, withDecision, withRules } from '../plan/plan-file.ts'
import { draftPlan, planPrompt, type Request } from '../plan/planner.ts'
import { escapeInline, redacted } from '../plan/text.ts'
import { patiently } from '../retry.ts'
import type { Repository } from '../run/git.ts'
import type { Run } from '../run/run.ts'
import { whatFits } from '../service/judge.ts'
import { oneLine } from '../text.ts'
import { bodyOf } from '../triage/conversation.ts'
import type { Issue } from '../triage/issue.ts'
import { isUndecided, type Question, type Ready } from '../triage/posts.ts'
import { assumptionOf, recommendationOf } from '../triage/verdicts.ts'
import type { Look, ReadyLook, Tracker } from './worker.ts'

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
function decisionsOf({ conversation }: Look): DecisionDraft[] {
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
  look: Look,
  folder: PlanFolder,
) {
  const { conversation, ready } = look
  const { issue } = conversation
  const [material, files] = await Promise.all([patiently(() => tools.gather(conversation)), tools.repository.files()])
  const requestWith = (shown: Material): Request => ({
    title: issue.summary,
    description: issue.description,
    context: issueParts(conversation, shown),
    decisions: decisionsOf(look),
    goal: ready?.post.goal,
    acceptance: ready?.post.acceptance,
  })
  const fitting = await whatFits(material, tools.model, (shown) => planPrompt(requestWith(shown), files))
  const draft = await draftPlan(tools.model, requestWith(fitting), files)
  const texts = renderPlan(redacted({ ...draft, unread: fitting.unread }, tools.redact))
  folder.create({ ...texts, [FILES.request]: tools.redact(bodyOf(issue)) })
}

/** Brings a plan up to date with the verdict that stands now. */
export function carryOver({ folder, redact }: Run, look: ReadyLook): void {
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
