import { type Source, sourceIds } from '../../triage/index.ts'
import { renderData } from '../as-data.ts'
import type { OtherIssue, SharedDecision } from '../other-issue.ts'
import type { ContextItem } from './source.ts'

/** Enough to tell what an issue or a comment says. Logs and stack traces come later in it. */
const OPENING_CHARACTERS = 1000

/** The answer behind a decision can be restricted on its own, while its question is open for as long as its issue is. */
export const decisionSources = (decisions: SharedDecision[]): Source[] =>
  decisions.flatMap(({ issue, question, text, sources }) => [
    ...sources.map((id) => ({ id, text })),
    { id: sourceIds.issue(issue), text: question },
  ])

/** The start of a text, with a sign that there is more. */
export const openingOf = (text: string): string =>
  text.length > OPENING_CHARACTERS ? `${text.slice(0, OPENING_CHARACTERS).toWellFormed()} […]` : text

/** Another issue with its state and decisions, and as much of its `text` and `comments` as is passed. */
export function issueItem(
  issue: OtherIssue,
  relation: string,
  shown: Partial<Pick<OtherIssue, 'text' | 'comments'>>,
): ContextItem {
  const { key, summary, resolved, decisions } = issue
  const { text = '', comments = [] } = shown
  const state = [issue.state ?? [], resolved ? 'resolved' : 'unresolved'].flat().join(', ')
  const earlierComments = comments.length > 0 && issue.comments.length - comments.length
  return {
    name: key,
    text: renderData('related', {
      key,
      relation,
      state,
      summary,
      description: text,
      earlierComments,
      comments,
      decisions,
    }),
    sources: [
      { id: sourceIds.issue(key), text: `${summary}\n${text}` },
      ...comments.map((comment) => ({ id: sourceIds.within(key, comment.id), text: comment.text })),
      ...decisionSources(decisions),
    ],
    issue,
    decisions,
  }
}
