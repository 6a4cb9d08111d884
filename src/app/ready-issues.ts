import { type IssueHead, whyIgnored } from '../triage/index.ts'
import type { TrackerAccess } from './read-issue.ts'

const READY_TAG = 'triage: ready'

/** An issue with no priority comes after all that have one. */
const rankOf = ({ priorityRank }: IssueHead) => priorityRank ?? Number.MAX_SAFE_INTEGER

/** The issues that may be ready, the most urgent and then the oldest first. Only the `ready` comment tells for sure. */
export async function searchReadyIssues({ youtrack, settings }: TrackerAccess): Promise<IssueHead[]> {
  // YouTrack refuses a query with a tag that it does not know.
  const tag = (await youtrack.tags.find(READY_TAG, settings.bot)) ? `tag: {${READY_TAG}} ` : ''
  const hits = await youtrack.search(`#Unresolved ${tag}sort by: created asc`)
  const triaged = hits.filter((head) => !whyIgnored(head, settings))
  return triaged.sort((a, b) => rankOf(a) - rankOf(b) || a.created - b.created)
}
