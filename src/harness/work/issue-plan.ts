import { existsSync } from 'node:fs'
import type { IssueState, ReadyIssueState } from '../../app/issue-state.ts'
import { codeQueryOf, describeIssue } from '../../judge/index.ts'
import { withRetries } from '../../lib/retry.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import { bodyOf, type Issue, type Ready } from '../../triage/index.ts'
import { fingerprint, requestFingerprint } from '../plan/fingerprints.ts'
import { FILES, type Plan, type PlanFolder, writeWhole } from '../plan/folder.ts'
import { readPage } from '../plan/markdown.ts'
import { type Draft, pathList, quoted, renderPlanOf } from '../plan/new-plan.ts'
import { withRules } from '../plan/plan-file.ts'
import { checksOf, draftPlan, type Planner } from '../plan/planner.ts'
import { NO_CODE, planPrompt, type Request } from '../plan/planner-prompt.ts'
import { withFingerprints, withSources } from '../plan/task-file.ts'
import { escapeInline, redacted } from '../plan/text.ts'
import type { Run } from '../run/run.ts'
import { decisionEdits, decisionsOf, objectionsIn } from './issue-decisions.ts'
import { sourcesOfIssue, sourcesRepeated } from './plan-sources.ts'
import type { Tracker } from './worker.ts'

export { PLAN_APPROVAL } from './issue-decisions.ts'

type Tools = Tracker & Planner

export const slugOf = ({ key }: Issue): string => key.toLowerCase()

/** The description with the issue's text fields, which count as it does. The body starts with the summary. */
const descriptionOf = (issue: Issue) => bodyOf(issue).slice(issue.summary.length).trim()

const goalFingerprint = (ready: Ready) => fingerprint(JSON.stringify([ready.goal, ready.acceptance, ready.files]))

/** Writes an issue's plan. If an earlier one was finished, the planner is shown what it did. */
export async function planIssue(tools: Tools, state: IssueState, folder: PlanFolder): Promise<void> {
  const earlier = folder.isCompleted() ? folder.read() : undefined
  const finished = earlier && { stateLog: earlier.stateLog, steps: [...earlier.steps.values()] }
  folder.create(await planFiles(tools, state, folder, { finished }))
}

/** Replaces a plan that the lead did not approve. It stays as it is until the new one is written. */
export async function replanIssue(tools: Tools, state: IssueState, folder: PlanFolder): Promise<void> {
  const { scope, steps } = folder.read()
  const refused = { scope, steps: [...steps.values()] }
  folder.replace(await planFiles(tools, state, folder, { refused }))
}

async function planFiles(
  tools: Tools,
  state: IssueState,
  { root }: PlanFolder,
  earlier: Pick<Request, 'finished' | 'refused'>,
): Promise<Record<string, string>> {
  const { conversation } = state
  const { issue } = conversation
  const ready = state.ready?.post
  const request: Omit<Request, 'context'> = {
    title: issue.summary,
    description: descriptionOf(issue),
    query: codeQueryOf(conversation),
    decisions: decisionsOf(state),
    goal: ready?.goal,
    acceptance: ready?.acceptance,
    files: ready?.files,
    objections: objectionsIn(state),
    ...earlier,
  }
  const material = await withRetries(() => tools.readContext(conversation))
  const shown = await withRetries(() =>
    describeIssue(conversation, { ...tools, readContext: async () => material }, (context) =>
      planPrompt({ ...request, context }, NO_CODE, checksOf(tools)),
    ),
  )
  const draft = await draftPlan(tools, root, { ...request, context: shown.parts, unread: shown.unread })
  const files = renderPlanOf(tools.redact(bodyOf(issue)), draft, ready && goalFingerprint(ready))
  // Another issue or an article has to be read again before each step, so it counts only if the plan repeats it.
  const beside = material.items.flatMap(({ sources }) => sources)
  const repeated = sourcesRepeated(conversation, beside, wordingOf(draft))
  const sources = [...new Set([...sourcesOfIssue(state), ...repeated])]
  return { ...files, [FILES.tasks]: withSources(sources)(readPage(FILES.tasks, files[FILES.tasks] ?? '')) }
}

const wordingOf = ({ goal, acceptance, notToDo, decisions, steps }: Draft): string[] => [
  goal,
  ...acceptance,
  ...notToDo,
  ...decisions.flatMap(({ question, options }) => [question, options]),
  ...steps.flatMap(({ title, detail }) => [title, detail]),
]

/** Brings a plan up to date with the current verdict. */
export function carryOver({ folder, redact }: Pick<Run, 'folder' | 'redact'>, state: ReadyIssueState): void {
  const plan = folder.read()
  const sources = [...new Set([...(plan.sources ?? []), ...sourcesOfIssue(state)])]
  if (sources.length !== plan.sources?.length) folder.edit(FILES.tasks, withSources(sources))
  const edits = decisionEdits(plan.decisions, redacted(decisionsOf(state), redact))
  const body = redact(bodyOf(state.conversation.issue))
  const current = { request: fingerprint(body), goal: goalFingerprint(state.ready.post) }
  const ready = redacted(state.ready.post, redact)
  const plannedFrom = requestFingerprint(folder, plan)
  const isEdited = plannedFrom !== undefined && plannedFrom !== current.request
  const isNewGoal = plan.fingerprints.goal ? plan.fingerprints.goal !== current.goal : !statesGoal(plan, ready)
  if (!isEdited && !isNewGoal) {
    if (edits.length) folder.edit(FILES.plan, ...edits)
    return
  }

  // Added below the rules, not written over them, since a person may have edited those.
  const update = renderPrompt('plan-update', {
    goal: escapeInline(ready.goal),
    acceptance: ready.acceptance.map(escapeInline),
    files: pathList(ready.files),
    request: isEdited && quoted(body),
  })
  folder.edit(FILES.plan, ...edits, withRules(update))
  if (isEdited && existsSync(folder.path(FILES.request))) writeWhole(folder.path(FILES.request), body)
  folder.edit(FILES.tasks, withFingerprints(current))
}

/** For a plan that records no goal's fingerprint, such as one that was made before the issue was ready. */
const statesGoal = ({ rules }: Plan, { goal, acceptance }: Ready) =>
  [goal, ...acceptance].every((text) => rules.includes(escapeInline(text)))
