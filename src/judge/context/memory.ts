import { bodyOf, UNREAD } from '../../triage/index.ts'
import { renderData } from '../as-data.ts'
import { decisionSources } from './issue-item.ts'
import type { ContextSource } from './source.ts'

/** A later issue seldom uses an earlier one's words, so the search must cast wide. Each costs about 50 tokens. */
const MOST_SHOWN = 20

/** The project's earlier decisions that best match the issue. */
export const earlierDecisions: ContextSource = async ({ issue, judgement, remarks, questions }, tools) => {
  const { decisions, readOtherIssue } = tools
  if (!decisions) return {}
  // The issue's own decisions match it best, and are taken out below.
  const within = { project: issue.project.key, limit: MOST_SHOWN + questions.length }
  const query = [bodyOf(issue), ...remarks.map(({ text }) => text)].join('\n')
  const latest = await decisions.latest({ ...within, limit: within.limit + 1 })
  const found = latest.length <= within.limit ? latest : await decisions.search({ ...within, query })
  const wanted = [
    ...(judgement?.recalled ?? []),
    ...found
      .filter(({ issueId }) => issueId !== issue.id)
      .slice(0, MOST_SHOWN)
      .map(({ issueKey, number }) => ({ issue: issueKey, number })),
  ]

  // The table only says where to look. Each issue is read again, since its decision may have changed with no webhook.
  const others = await Promise.all([...new Set(wanted.map((each) => each.issue))].map(readOtherIssue))
  return {
    items: others.flatMap((other) => {
      const standing = other?.decisions.filter(({ number }) =>
        wanted.some((each) => each.issue === other.key && each.number === number),
      )
      if (!other || !standing?.length) return []
      const values = { key: other.key, relation: 'decided earlier:', summary: other.summary, decisions: standing }
      return {
        name: other.key,
        text: renderData('related', values),
        sources: decisionSources(standing),
        decisions: standing,
      }
    }),
    unread: others.includes(undefined) ? [UNREAD.earlierDecisions] : [],
  }
}
