import { Fault } from '../../lib/errors.ts'
import { DRAFT_ID, type Issue, type IssueHead, UNREAD } from '../../triage/index.ts'
import type { YouTrack } from '../../youtrack/client.ts'
import type { OtherIssue } from '../other-issue.ts'
import { issueItem, openingOf } from './issue-item.ts'
import { type ContextItem, type ContextSource, type SourceTools, textsOf } from './source.ts'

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

const olderThan = ({ project, created }: Issue) => ({
  project: project.key,
  createdBefore: created,
  limit: MOST_BY_SUBJECT,
})

const isPossibleOriginal = (other: OtherIssue, issue: Issue) => canBeOriginal(other, issue) && !other.isHeldAsDuplicate

const asOriginal = (other: OtherIssue) => issueItem(other, 'similar and older:', { text: openingOf(other.text) })

/** The issues that are most like this one, so that a duplicate is seen. */
export const similarIssues: ContextSource = async (conversation, { youtrack, subjects, readOtherIssue }) => {
  const { issue, judgement } = conversation
  const [byWords, ...bySubject] = await Promise.all([
    findByWords(issue, youtrack),
    subjects?.search(textsOf(conversation).join('\n'), olderThan(issue)) ?? [],
    subjects?.withKeywords(judgement?.keywords ?? [], olderThan(issue)) ?? [],
  ])
  const read = await Promise.all([...new Set([...(byWords ?? []), ...bySubject.flat()])].map(readOtherIssue))
  // An issue that we know only by its subject may have been deleted since.
  const isIncomplete = !byWords || read.slice(0, byWords.length).includes(undefined)
  return {
    items: read.flatMap((other) => {
      if (!other) return []
      if (isPossibleOriginal(other, issue)) return asOriginal(other)
      return issueItem(other, 'similar, but cannot be the original:', {})
    }),
    unread: isIncomplete ? [UNREAD.similarIssues] : [],
  }
}

/** The possible originals that have most of the keywords which the model has just written for this issue. */
export async function originalsWithKeywords(
  issue: Issue,
  keywords: string[],
  { subjects, readOtherIssue }: SourceTools,
): Promise<ContextItem[]> {
  const keys = (await subjects?.withKeywords(keywords, olderThan(issue))) ?? []
  const read = await Promise.all(keys.map(readOtherIssue))
  return read.flatMap((other) => (other && isPossibleOriginal(other, issue) ? asOriginal(other) : []))
}
