// One issue: what was asked, what was not and why, and each run.
import type { IssueRecord } from '../../store/issues.ts'
import type { Reports } from '../../store/reports.ts'
import type { Question, SavedState } from '../../triage/index.ts'
import { pendingPoints } from '../../triage/index.ts'
import { ISSUE_ID } from '../../youtrack/ids.ts'
import { counted, dateTime, dollars, duration, number } from './format.ts'
import { issueLinks, nameOf, type Page, paged, type Source } from './view.ts'

const CAUSES: Record<string, string> = { webhook: 'Webhook', sweep: 'Sweep', timer: 'Timer', resume: 'Resumed' }

const STATES: Record<Question['state'], { label: string; tone: string }> = {
  open: { label: 'open', tone: 'waiting' },
  queued: { label: 'next in line', tone: 'waiting' },
  decided: { label: 'decided', tone: 'ready' },
  replaced: { label: 'asked anew', tone: 'other' },
  moot: { label: 'withdrawn', tone: 'other' },
  overruled: { label: 'overruled', tone: 'blocked' },
  deleted: { label: 'deleted', tone: 'blocked' },
}

/** Mustache can only repeat a section for a list, so a heading needs the list wrapped. */
const some = <Item>(items: Item[]) => items.length > 0 && { items }

function questionView({ post, postedAt }: SavedState['questions'][number]) {
  const decision = post.state === 'decided' ? post.decision : null
  return {
    ...STATES[post.state],
    number: post.number,
    text: post.question,
    addressee: nameOf(post.addressee),
    asked: dateTime(postedAt),
    options: some(
      post.options.map((text, index) => ({
        text,
        recommended: post.recommended === index + 1,
        chosen: decision?.option === index + 1,
      })),
    ),
    decision: decision && { text: decision.text, by: decision.by, after: duration(decision.answeredAt - postedAt) },
  }
}

function judgementView({ config }: Source, { memory, leftOut, linksLeftOut }: IssueRecord) {
  const { judgement, waived } = memory
  if (!judgement) return null
  const questions = memory.questions.map(({ post }) => post)
  return {
    goal: judgement.goal,
    noPoints: judgement.points.length === 0,
    below: some(judgement.points.filter(({ risk }) => risk < config.questions.minRisk)),
    held: some(pendingPoints({ judgement, questions, waived, settings: config })),
    waived: some(waived.map(({ question }) => question)),
    unread: some(judgement.unread),
    leftOut: leftOut + linksLeftOut,
  }
}

const runView = ({ notes, ...run }: Awaited<ReturnType<Reports['runs']>>[number]) => ({
  at: dateTime(run.at),
  cause: CAUSES[run.cause] ?? run.cause,
  status: run.outcome,
  reason: run.reason,
  time: duration(run.ms),
  calls: number(run.calls),
  input: number(run.inputTokens),
  cached: number(run.cachedTokens),
  output: number(run.outputTokens),
  cost: dollars(run.usd),
  writes: notes.writes.join(', '),
  below: some(notes.belowThreshold),
  unread: some(notes.unread),
  leftOut: notes.leftOut,
})

export async function issuePage(source: Source, typed: string, page: number): Promise<Page> {
  const { issues, reports, config } = source
  const id = typed.trim().toUpperCase()
  const isId = ISSUE_ID.test(id)
  const record = isId && (await issues.get(await issues.idOf(id)))
  if (!record) return { template: 'missing', title: 'No such issue', view: { typed: isId ? id : typed, isId } }

  const totals = await reports.runTotals(record.id)
  const { range, pager } = paged(totals.count, page, { issue: record.key })
  const { key, summary, status, reason, startedAt, readyAt } = record
  return {
    template: 'issue',
    title: `${key} ${summary}`,
    view: {
      ...issueLinks(source, key),
      ...{ summary, status, reason, pager },
      since: dateTime(record.since),
      toReady: startedAt !== null && readyAt !== null ? duration(readyAt - startedAt) : '–',
      totals: { calls: number(totals.calls), tokens: number(totals.tokens), cost: dollars(totals.usd) },
      runCount: number(totals.count),
      kept: counted(config.keepDays, 'day'),
      minRisk: config.questions.minRisk,
      questions: record.memory.questions.map(questionView),
      judgement: judgementView(source, record),
      runs: (await reports.runs(record.id, range)).map(runView),
    },
  }
}
