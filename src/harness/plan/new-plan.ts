import { oneLine } from '../../lib/text.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import { DECISION_COLUMNS, type DecisionDraft, decisionCells } from './decisions.ts'
import { fingerprint } from './fingerprints.ts'
import { FILES } from './folder.ts'
import type { PartialPlan } from './partial.ts'
import { LOG_COLUMNS, type Step, stepLines } from './plan-file.ts'
import { headerLines, rowText } from './table.ts'
import { type Fingerprints, fingerprintsText, taskLines } from './task-file.ts'
import { escapeInline } from './text.ts'

export interface Draft {
  title: string
  goal: string
  /** Triage stated the goal, from the whole conversation. Otherwise the planner did, from the request. */
  isGoalAgreed?: boolean
  acceptance: string[]
  /** The author's own words, less the steps. */
  request: string
  /** Globs. */
  scope: string[]
  outOfScope: string[]
  /** What to leave alone, in words. */
  notToDo: string[]
  /** The paths that triage expects the work to touch. */
  files?: string[] | undefined
  /** The named checks that were picked. Absent when the agent has none to pick from. */
  checks?: string[] | undefined
  decisions: DecisionDraft[]
  steps: Step[]
  /** What the planner could not read. */
  unread?: string[]
  /** True of a partial plan that may get more steps. */
  mayGrow?: boolean
}

const TITLE_LENGTH = 80

export const today = (): string => new Date().toISOString().slice(0, 10)

const inBackticks = (text: string) => `\`${text}\``
const isOneTask = ({ steps, mayGrow }: Draft) => steps.length === 1 && !mayGrow
export const pathList = (paths: string[] = []): string => paths.map(escapeInline).join(', ')
export const quoted = (text: string) => text.trim().replace(/^/gm, '> ')

/** The two files of a new plan, by name. */
export function renderPlan(draft: Draft, fingerprints: Fingerprints = {}): Record<string, string> {
  const values = {
    title: oneLine(draft.title),
    today: today(),
    fingerprints: fingerprintsText(fingerprints),
    isOneTask: isOneTask(draft),
    checks: draft.checks && (draft.checks.map(inBackticks).join(', ') || 'none'),
    files: pathList(draft.files),
    goal: escapeInline(draft.goal),
    isGoalAgreed: draft.isGoalAgreed,
    acceptance: draft.acceptance.map(escapeInline),
    unread: escapeInline(draft.unread?.join(', ') ?? ''),
    request: draft.request.trim() && quoted(draft.request),
    scope: draft.scope.map(inBackticks).join(', ') || 'the whole repository',
    outOfScope:
      [...draft.outOfScope.map(inBackticks), ...draft.notToDo.map(escapeInline)].join(', ') || 'nothing named',
    tasks: draft.steps.flatMap(({ title }, at) => taskLines({ number: at + 1, title })),
    decisions: [
      ...headerLines(DECISION_COLUMNS),
      ...draft.decisions.map((row, at) => rowText(decisionCells(at + 1, row))),
    ],
    steps: draft.steps.map((step, at) => stepLines(at + 1, step).join('\n')),
    log: headerLines(LOG_COLUMNS),
  }
  return {
    [FILES.tasks]: `${renderPrompt('new-task-file', values)}\n`,
    [FILES.plan]: `${renderPrompt('new-plan-file', values)}\n`,
  }
}

/** The files of a plan that was made from `request`. One task needs no copy of that text, which `PLAN.md` quotes. */
export function renderPlanOf(request: string, draft: Draft, goalFingerprint?: string): Record<string, string> {
  const files = renderPlan(draft, { request: fingerprint(request), goal: goalFingerprint })
  return isOneTask(draft) ? files : { ...files, [FILES.request]: request }
}

/** A step in its author's words: the first line names it, and a longer text stands whole in the detail. */
export function stepOf(text: string, expectedOutcome = ''): Step {
  const [title = '', ...rest] = text.trim().split('\n')
  return { title: oneLine(title), detail: detailOf(rest.length ? text : '', expectedOutcome) }
}

export function detailOf(text: string, expectedOutcome: string): string {
  const outcome = expectedOutcome.trim()
  return (outcome ? `${text.trim()}\n\nExpected outcome: ${outcome}` : text).trim()
}

export function draftOfPartial(slug: string, { task, scope, initial_steps, total_steps }: PartialPlan): Draft {
  return {
    title: task.length <= TITLE_LENGTH ? task : slug,
    goal: '',
    acceptance: [],
    request: task,
    scope,
    outOfScope: [],
    notToDo: [],
    decisions: [],
    steps: initial_steps.map((step) => stepOf(step.description, step.expected_outcome)),
    mayGrow: total_steps > initial_steps.length,
  }
}
