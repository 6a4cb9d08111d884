import { type Source, sourceIds } from '../../triage/index.ts'
import { renderData } from '../as-data.ts'
import type { OtherIssue, SharedDecision } from '../other-issue.ts'
import type { ContextItem } from './source.ts'

/** The answer behind a decision can be restricted on its own, while its question is open for as long as its issue is. */
export const decisionSources = (decisions: SharedDecision[]): Source[] =>
  decisions.flatMap(({ issue, question, text, sources }) => [
    ...sources.map((id) => ({ id, text })),
    { id: sourceIds.issue(issue), text: question },
  ])

/** Another issue with its state and decisions. `text` is how much of its description is shown. */
export function issueItem(issue: OtherIssue, relation: string, text = issue.text): ContextItem {
  const { key, summary, resolved, decisions } = issue
  const state = [issue.state ?? [], resolved ? 'resolved' : 'unresolved'].flat().join(', ')
  return {
    name: key,
    text: renderData('related', { key, relation, state, summary, description: text, decisions }),
    sources: [{ id: sourceIds.issue(key), text: `${summary}\n${text}` }, ...decisionSources(decisions)],
    issue,
    decisions,
  }
}
