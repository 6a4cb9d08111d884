import { Fault, UsageError } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import { type IssueHead, projectSettings, type Settings, whyIgnored } from '../triage/index.ts'
import type { YouTrack } from '../youtrack/client.ts'

/** Each search starts from the first hit, so a search that found too few is repeated for many more. */
const GROWTH = 4

export interface Found {
  /** In the order of the search. Those that will be skipped do not count towards the limit. */
  hits: IssueHead[]
  /** Whether the limit left out issues that could have been judged. */
  hasMore: boolean
}

/** The service's own reasons, less those that only choose among issues: here the query has chosen. */
export function whySkipped(issue: IssueHead, settings: Settings): string | undefined {
  const project = projectSettings(settings, issue.project)
  const everyIssue = { ...project, triage: project.triage === 'off' ? 'off' : 'all', when: {} } as const
  return whyIgnored(issue, { ...settings, projects: { [issue.project.key.toUpperCase()]: everyIssue } })
}

/** YouTrack does not refuse a query that it cannot parse. It drops the filter, and finds every issue that it has. */
export function requireWellFormed(query: string): void {
  if (!query.trim()) throw new UsageError("--query is empty. Give a YouTrack search, such as 'project: DEMO'.")
  let rest = query.replace(/"[^"]*"|\{[^{}]*\}/g, '')
  const innermostPair = /\([^()]*\)/
  while (innermostPair.test(rest)) rest = rest.replace(innermostPair, '')
  const unmatched = /["{}()]/.exec(rest)?.[0]
  if (unmatched) throw new UsageError(`--query has an unmatched ${unmatched}, so YouTrack might find every issue.`)
}

export async function findIssues(
  { youtrack, settings }: { youtrack: YouTrack; settings: Settings },
  query: string,
  limit: number,
): Promise<Found> {
  for (let wanted = limit + 1; ; wanted *= GROWTH) {
    const hits = await withRetries(() => youtrack.search(query, wanted)).catch(explainRefusal)
    const firstLeftOut = hits.filter((hit) => !whySkipped(hit, settings))[limit]
    if (firstLeftOut) return { hits: hits.slice(0, hits.indexOf(firstLeftOut)), hasMore: true }
    if (hits.length < wanted) return { hits, hasMore: false }
  }
}

function explainRefusal(error: unknown): never {
  if (!(error instanceof Fault && error.status === 400)) throw error
  throw new UsageError(
    'YouTrack refused --query. It does so for a project, tag, user or value that does not exist, or that the bot ' +
      "may not see. Try the query in YouTrack's own search box.",
  )
}
