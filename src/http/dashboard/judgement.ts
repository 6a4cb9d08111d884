// What an issue's last judgement saw, what it assumed, and why it did not ask more.
import type { IssueRecord } from '../../store/issues.ts'
import type { Point, RatedPoint } from '../../triage/index.ts'
import {
  assumedPoints,
  isUndecided,
  pendingPoints,
  recommendationOf,
  sameLogin,
  samePoint,
} from '../../triage/index.ts'
import { number, some } from './format.ts'
import { issueLinks } from './links.ts'
import { nameOf } from './rows.ts'
import type { Source } from './source.ts'

/** The work decides a point for which nothing was recommended. */
export const LEFT_OPEN = 'Left to whoever does the work.'

function whyPending({ status, blockedBy, waitsFor, memory }: IssueRecord, point: RatedPoint): string {
  if (status === 'paused' || status === 'ignored') return `Nothing is asked while the issue is ${status}.`
  if (blockedBy === 'limit') return 'The issue has had as many questions as questions.max allows.'
  if (status === 'blocked') return 'Nothing is asked while the issue is blocked.'
  const name = nameOf(point.addressee)
  if (waitsFor === 'person') return `${name} already has too many open questions on other issues.`

  const undecided = memory.questions.map(({ post }) => post).filter(isUndecided)
  const theirs = undecided.find(({ addressee, state }) => state === 'open' && sameLogin(addressee, point.addressee))
  if (!point.independent && undecided.length > 0) return 'The answer to an open question may change it.'
  if (theirs) return `${name} gets one question at a time, and has not answered question ${theirs.number}.`
  return 'It waits for the bot’s next look at the issue.'
}

const withAssumption = (point: Point) => ({ ...point, note: recommendationOf(point) ?? LEFT_OPEN })

export function judgementView(source: Source, record: IssueRecord) {
  const { judgement, waived } = record.memory
  if (!judgement) return null
  const questions = record.memory.questions.map(({ post }) => post)
  const judged = { judgement, questions, waived, settings: source.config }
  const [pending, assumed] = [pendingPoints(judged), assumedPoints(judged)]
  const shown = [...questions, ...waived, ...pending, ...assumed]
  const dropped = judgement.points.filter(
    (point) => point.tier !== 'ask' && !shown.some((other) => samePoint(other, point)),
  )
  const { unread, moreUnread, recalled } = judgement
  return {
    goal: judgement.goal,
    noPoints: judgement.points.length === 0,
    pending: some(pending.map((point) => ({ ...point, note: whyPending(record, point) }))),
    assumed: some(assumed.map(withAssumption)),
    waived: some(waived.map((point) => ({ ...withAssumption(point), isUnrated: true }))),
    recalled: some(recalled.map(({ issue, question, text }) => ({ ...issueLinks(source, issue), question, text }))),
    below: some(dropped),
    unread: some(moreUnread > 0 ? [...unread, `and ${number(moreUnread)} more`] : unread),
    leftOut: record.leftOut + record.linksLeftOut,
  }
}

export function codeView({ memory }: IssueRecord) {
  const code = memory.judgement?.code
  return code && { commits: code.commits, files: some(code.files), looks: some(code.looks.flat()) }
}
