import { Fault } from '../../lib/errors.ts'
import { bodyOf, DRAFT_ID, type Issue, type IssueHead, UNREAD } from '../../triage/index.ts'
import type { YouTrack } from '../../youtrack/client.ts'
import { issueItem, openingOf } from './issue-item.ts'
import type { ContextSource } from './source.ts'

const MOST_BY_WORDS = 5
const MOST_BY_SUBJECT = 3
/** The search also finds the issue itself, and newer, resolved and restricted ones. */
const MOST_HITS = 30

const canBeOriginal = (other: Pick<IssueHead, 'resolved' | 'created'>, issue: Issue) =>
  !other.resolved && other.created < issue.created

/** The keys of the issues that YouTrack finds most like this one. Nothing if the search failed. */
async function findByWords(issue: Issue, youtrack: YouTrack): Promise<string[] | undefined> {
  // The search takes only the id of a filed issue.
  if (issue.id === DRAFT_ID) return []
  let hits: IssueHead[]
  try {
    // The query holds ids only, so nobody's words can become search syntax.
    hits = await youtrack.search(`project: {${issue.project.key}} looks like: ${issue.key}`, MOST_HITS)
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    return undefined
  }
  const others = hits.filter(
    ({ id, restricted, project }) => id !== issue.id && !restricted && project.key === issue.project.key,
  )
  const originalsFirst = [
    ...others.filter((hit) => canBeOriginal(hit, issue)),
    ...others.filter((hit) => !canBeOriginal(hit, issue)),
  ]
  return originalsFirst.slice(0, MOST_BY_WORDS).map(({ key }) => key)
}

/** The issues that are most like this one, so that a duplicate is seen. */
export const similarIssues: ContextSource = async ({ issue }, { youtrack, subjects, readOtherIssue }) => {
  const wanted = { query: bodyOf(issue), project: issue.project.key, createdBefore: issue.created }
  const [byWords, bySubject = []] = await Promise.all([
    findByWords(issue, youtrack),
    subjects?.search({ ...wanted, limit: MOST_BY_SUBJECT }),
  ])
  const read = await Promise.all([...new Set([...(byWords ?? []), ...bySubject])].map(readOtherIssue))
  // An issue that we know only by its subject may have been deleted since.
  const isIncomplete = !byWords || read.slice(0, byWords.length).includes(undefined)
  return {
    items: read.flatMap((other) => {
      if (!other) return []
      if (canBeOriginal(other, issue) && !other.isHeldAsDuplicate)
        return issueItem(other, 'similar and older:', { text: openingOf(other.text) })
      return issueItem(other, 'similar, but cannot be the original:', {})
    }),
    unread: isIncomplete ? [UNREAD.similarIssues] : [],
  }
}
