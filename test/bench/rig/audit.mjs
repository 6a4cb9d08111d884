// What the fault run holds each issue to. It goes by the tracker and the stand-in model, never by the service's word.
import { isDeepStrictEqual } from 'node:util'
import { readMarker } from '../../../dist/youtrack/comments/marker.js'
import { atMost } from './table.mjs'

const postsOn = (issue) => issue.botComments().map(({ text, deleted }) => ({ ...readMarker(text), deleted }))
const standing = (issue) => postsOn(issue).filter(({ deleted }) => !deleted)
const outcomeOf = ({ feasible }) => (feasible ? 'ready' : 'blocked')
const hasVerdict = (issue) => standing(issue).some(({ kind }) => kind === outcomeOf(issue))
const hasItsTag = (issue) => isDeepStrictEqual(issue.state.tags, [`triage: ${outcomeOf(issue)}`])

/** People change nothing after a verdict here, so any second verdict is a copy, and so is a question asked again. */
function copiesAmong(posts) {
  const subjects = posts.map((post) => ({ question: post.question, notice: post.key })[post.kind] ?? 'verdict')
  return subjects.length - new Set(subjects).size
}

export const isFinished = (issue) => hasVerdict(issue) && hasItsTag(issue) && copiesAmong(standing(issue)) === 0

/** A `ready` is true if every point is answered, the model has replied since, and it records just those answers. */
export function isFalseReady(issue) {
  const { state, points, answeredAt, calls, feasible } = issue
  const ready = standing(issue).find(({ kind }) => kind === 'ready')
  if (!ready) return state.tags.includes('triage: ready')
  const seenAll = calls.some(({ at, outputTokens }) => outputTokens > 0 && at >= Math.max(...answeredAt))
  const decided = ready.decisions.map(({ text }) => text).sort()
  const recorded = isDeepStrictEqual(decided, points.map(({ options }) => options[1]).sort())
  return !(feasible && answeredAt.length === points.length && seenAll && recorded)
}

/** One row per check. The issues at fault are named on standard error. */
export function audit(issues, { harsh }) {
  function row(figure, isFaulty, goal = atMost(0)) {
    const faulty = issues.filter(isFaulty)
    for (const issue of goal ? faulty.slice(0, 5) : []) {
      const posts = postsOn(issue).map(({ kind, number, state }) => [kind, number, state].join(' ').trim())
      console.error(`${figure}: ${issue.key} has the tags [${issue.state.tags}] and the comments [${posts}]`)
    }
    return { figure, value: faulty.length, goal }
  }
  return [
    row('Issues lost', (issue) => !hasVerdict(issue)),
    row('Issues with a duplicate comment standing', (issue) => copiesAmong(standing(issue)) > 0),
    // A write that lands after the retry cannot be prevented, only cleaned up.
    row(
      'Issues that ever had a duplicate comment',
      (issue) => copiesAmong(postsOn(issue)) > 0,
      harsh ? null : undefined,
    ),
    row('Issues with a false `ready`', ({ falseReady }) => falseReady),
    row('Issues with wrong final tags', (issue) => !hasItsTag(issue)),
    row('Issues that were tagged `failed` for a time', ({ wasFailed }) => wasFailed, null),
  ]
}
