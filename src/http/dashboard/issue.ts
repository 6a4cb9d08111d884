// One issue: where it stands, what was asked and what was not, and each run.
import type { IssueRecord } from '../../store/issues.ts'
import type { Question, SavedState, Status } from '../../triage/index.ts'
import { assumptionOf, isUndecided } from '../../triage/index.ts'
import { ISSUE_ID } from '../../youtrack/ids.ts'
import type { Page } from '../pages.ts'
import { adviceFor } from './advice.ts'
import { counted, dateTime, dollars, duration, number, some } from './format.ts'
import { codeView, judgementView, LEFT_OPEN } from './judgement.ts'
import { issueLinks } from './links.ts'
import { PAGE_SIZE, type PageStart, pagerView } from './paging.ts'
import { isUnchecked, nameOf } from './rows.ts'
import { runView } from './runs.ts'
import type { Source } from './source.ts'

const STATES: Record<Question['state'], { label: string; tone: string }> = {
  open: { label: 'open', tone: 'waiting' },
  queued: { label: 'next in line', tone: 'waiting' },
  decided: { label: 'decided', tone: 'ready' },
  replaced: { label: 'asked anew', tone: 'other' },
  moot: { label: 'withdrawn', tone: 'other' },
  overruled: { label: 'overruled', tone: 'blocked' },
  deleted: { label: 'deleted', tone: 'blocked' },
}

/** The bot waits for no answer on a paused or ignored issue, though its questions are stored as open. */
function badgeOf(question: Question, status: Status) {
  if (isUndecided(question) && status === 'paused') return { label: 'paused', tone: 'other' }
  if (isUndecided(question) && status === 'ignored') return { label: 'no longer awaited', tone: 'other' }
  return STATES[question.state]
}

function questionView({ post, postedAt }: SavedState['questions'][number], status: Status) {
  const decision = post.state === 'decided' ? post.decision : null
  return {
    ...badgeOf(post, status),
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
    assumption: ['moot', 'overruled', 'deleted'].includes(post.state) && (assumptionOf(post) ?? LEFT_OPEN),
  }
}

function standingView(record: IssueRecord) {
  const { summary, status, reason, startedAt, readyAt, overturnedAt, failure } = record
  return {
    ...{ summary, status, reason },
    since: dateTime(record.since),
    advice: adviceFor(record),
    toReady: startedAt !== null && readyAt !== null ? duration(readyAt - startedAt) : '–',
    overturned: readyAt !== null && overturnedAt !== null && { readyAt: dateTime(readyAt), at: dateTime(overturnedAt) },
    fault: isUnchecked(record) && failure && { message: failure.message, since: dateTime(failure.since) },
  }
}

export async function issuePage(source: Source, typed: string, start: PageStart): Promise<Page> {
  const { store, reports, config } = source
  const id = typed.toUpperCase()
  const isId = ISSUE_ID.test(id)
  const record = isId && (await store.issues.get(await store.issues.idOf(id)))
  if (!record) return { template: 'missing', title: 'No such issue', view: { typed: isId ? id : typed, isId } }

  const totals = await reports.runTotals(record.id)
  const runs = await reports.runs(record.id, { ...start, limit: PAGE_SIZE })
  return {
    template: 'issue',
    title: `${record.key} ${record.summary}`,
    view: {
      ...issueLinks(source, record.key),
      ...standingView(record),
      totals: { calls: number(totals.calls), tokens: number(totals.tokens), cost: dollars(totals.usd) },
      minRisk: config.questions.minRisk,
      assumeFrom: config.questions.assumeFrom,
      questions: record.memory.questions.map((question) => questionView(question, record.status)),
      judgement: judgementView(source, record),
      code: codeView(record),
      runs: runs.rows.map(runView),
      runCount: number(runs.total),
      kept: counted(config.keepDays, 'day'),
      pager: pagerView(source, runs, { issue: record.key }),
    },
  }
}
