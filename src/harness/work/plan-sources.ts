// A plan records the comments, files, fields, issues and articles that its planner and its agent were shown. Any part of
// it may repeat one of them in other words, so a plan is of no more use once one of them is restricted.
import type { IssueState, TrackerAccess } from '../../app/issue-state.ts'
import { readOtherIssue } from '../../judge/index.ts'
import { withRetries } from '../../lib/retry.ts'
import {
  bodyOf,
  type Conversation,
  createSourceFinder,
  type Issue,
  isRestrictedSource,
  postsOf,
  readOutsideSource,
  type Source,
  sourceIds,
} from '../../triage/index.ts'
import type { Plan } from '../plan/folder.ts'

export const openTextOf = ({ issue, remarks }: Conversation): string =>
  [bodyOf(issue), ...remarks.map(({ text }) => text)].join('\n')

/** The sources of what a plan takes from the issue itself, and from its `ready` comment. */
export function sourcesOfIssue({ conversation, ready }: IssueState): string[] {
  const { issue, remarks } = conversation
  const ids = [
    ...[...remarks, ...postsOf(conversation, 'question'), ...issue.attachments].map(({ id }) => id),
    ...issue.textFields.map(({ name }) => sourceIds.field(name)),
    ...(ready?.post.sources ?? []),
    ...(ready?.post.recalled ?? []).map((decision) => sourceIds.issue(decision.issue)),
  ]
  return [...new Set(ids)].filter((id) => !isRestrictedSource(issue, id))
}

/** The ids of those `sources` whose words the texts repeat. */
export const sourcesRepeated = (conversation: Conversation, sources: Source[], texts: string[]): string[] =>
  createSourceFinder(openTextOf(conversation), sources)(texts)

/** The ids of the plan's sources that are restricted now. */
export async function restrictedSourcesOf(tracker: TrackerAccess, conversation: Conversation, plan: Plan) {
  const { sources } = plan
  if (!sources) return restrictedCommentsIn(plan, conversation)
  const answers = await Promise.all(sources.map((id) => isRestrictedNow(tracker, conversation.issue, id)))
  return sources.filter((_, at) => answers[at])
}

/** For a plan that records no sources, such as one that a person wrote. */
function restrictedCommentsIn(plan: Plan, conversation: Conversation): string[] {
  const steps = [...plan.steps.values()].flatMap(({ title, detail }) => [title, detail])
  const decisions = plan.decisions.flatMap(({ question, decision }) => [question, decision ?? null])
  const find = createSourceFinder(openTextOf(conversation), conversation.issue.restrictedComments, { runsOnly: true })
  return find([plan.rules, plan.stateLog, ...steps, ...decisions])
}

async function isRestrictedNow({ youtrack, settings }: TrackerAccess, issue: Issue, id: string): Promise<boolean> {
  const outside = readOutsideSource(id)
  if (!outside) return isRestrictedSource(issue, id)
  const { kind, key, part } = outside
  if (kind === 'article') return !(await withRetries(() => youtrack.article(key, issue.project.key)))
  const other = await withRetries(() => readOtherIssue(youtrack, settings, key, issue.project.key))
  return !other || (kind === 'within' && part !== undefined && other.isRestricted(part))
}
