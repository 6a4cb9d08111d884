// What an issue's last judgement saw, and why it did not ask more.
import type { Config } from '../../config/schema.ts'
import type { IssueRecord } from '../../store/issues.ts'
import { isUndecided, type Judgement, pendingPoints, sameLogin } from '../../triage/index.ts'
import { some } from './format.ts'
import { nameOf } from './rows.ts'

type RatedPoint = Judgement['points'][number]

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

export function judgementView(config: Config, record: IssueRecord) {
  const { judgement, waived } = record.memory
  if (!judgement) return null
  const questions = record.memory.questions.map(({ post }) => post)
  const pending = pendingPoints({ judgement, questions, waived, settings: config })
  return {
    goal: judgement.goal,
    noPoints: judgement.points.length === 0,
    pending: some(pending.map((point) => ({ ...point, note: whyPending(record, point) }))),
    below: some(judgement.points.filter(({ risk }) => risk < config.questions.minRisk)),
    waived: some(waived.map(({ question }) => question)),
    unread: some(judgement.unread),
    leftOut: record.leftOut + record.linksLeftOut,
  }
}
