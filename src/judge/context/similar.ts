import { Fault } from '../../lib/errors.ts'
import { DRAFT_ID, type IssueHead, UNREAD } from '../../triage/index.ts'
import { issueItem, openingOf } from './issue-item.ts'
import type { ContextSource } from './source.ts'

const MOST_SHOWN = 5
/** The search also finds the issue itself, and newer, resolved and restricted ones. */
const MOST_HITS = 30

/** The issues that YouTrack finds most like this one, so that a duplicate is seen. */
export const similarIssues: ContextSource = async ({ issue }, { youtrack, readOtherIssue }) => {
  // The search takes only the id of a filed issue.
  if (issue.id === DRAFT_ID) return {}
  let hits: IssueHead[]
  try {
    // The query holds ids only, so nobody's words can become search syntax.
    hits = await youtrack.search(`project: {${issue.project.key}} looks like: ${issue.key}`, MOST_HITS)
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    return { unread: [UNREAD.similarIssues] }
  }
  const others = hits.filter(
    ({ id, restricted, project }) => id !== issue.id && !restricted && project.key === issue.project.key,
  )
  const canBeOriginal = ({ resolved, created }: Pick<IssueHead, 'resolved' | 'created'>) =>
    !resolved && created < issue.created
  const chosen = [...others.filter(canBeOriginal), ...others.filter((hit) => !canBeOriginal(hit))].slice(0, MOST_SHOWN)
  const read = await Promise.all(chosen.map(({ key }) => readOtherIssue(key)))
  return {
    items: read.flatMap((other) => {
      if (!other) return []
      if (canBeOriginal(other) && !other.isHeldAsDuplicate)
        return issueItem(other, 'similar and older:', { text: openingOf(other.text) })
      return issueItem(other, 'similar, but cannot be the original:', {})
    }),
    unread: read.includes(undefined) ? [UNREAD.similarIssues] : [],
  }
}
