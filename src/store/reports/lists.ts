// The lists of questions, issues, decisions and runs.
import { sql } from 'kysely'
import type { Failure } from '../issues.ts'
import type { RunNotes } from '../runs.ts'
import type { Database } from '../tables.ts'
import type { Period } from './figures.ts'
import { type Order, type Range, readListing } from './paging.ts'
import { COUNT, read, withCount } from './read.ts'

export const ISSUE_LISTS = ['blocked', 'failed', 'unchecked', 'bulk', 'overturned', 'issues'] as const
export type IssueList = (typeof ISSUE_LISTS)[number]

/** Larger than any time, so that adding it to a row's time ranks the row behind all the others. */
const LAST = sql.lit(1e14)

const ISSUE_AND_NUMBER = sql<string>`"issueId" || ':' || number`

/** Overdue questions come first in this order at any moment, so a row keeps its place when it becomes overdue. */
const QUESTION_ORDER: Order = {
  rank: sql`coalesce("remindAt", "askedAt" + ${LAST})`,
  tie: ISSUE_AND_NUMBER,
  direction: 'asc',
}

const byColumn = (column: string, direction: Order['direction']): Order => ({
  rank: sql.ref(column),
  tie: sql.ref('id'),
  direction,
})

/** An issue that is meant to wait must not push one that needs the lead out of sight. */
const BLOCKED_ORDER: Order = {
  ...byColumn('since', 'asc'),
  rank: sql`since + case when "blockedBy" in ('postponed', 'dependency') then ${LAST} else 0 end`,
}

const failureOf = (stored: string | null): Failure | null => stored && JSON.parse(stored)

export function listReports(db: Database) {
  const awaited = db
    .selectFrom('question')
    .innerJoin('issue', 'issue.id', 'question.issueId')
    .where('state', '=', 'open')
    .where('status', 'not in', ['paused', 'ignored'])
  const issues = db.selectFrom('issue')
  /** A lasting fault keeps these from being read, and they keep the status that they had. */
  const unchecked = issues.where('alert', 'is not', null).where('status', '<>', 'failed')
  const bulk = issues.where('status', '=', 'queued').where('waitsFor', 'is not', null)

  const issueLists = (period: Period) => ({
    blocked: { query: issues.where('status', '=', 'blocked'), order: BLOCKED_ORDER },
    failed: { query: issues.where('status', '=', 'failed'), order: byColumn('since', 'asc') },
    unchecked: { query: unchecked, order: byColumn('since', 'asc') },
    bulk: { query: bulk, order: byColumn('since', 'asc') },
    overturned: {
      query: issues.where('readyAt', '>=', period.from).where('overturnedAt', 'is not', null),
      order: byColumn('overturnedAt', 'desc'),
    },
    issues: { query: issues.where('startedAt', '>', 0), order: byColumn('startedAt', 'desc') },
  })

  return {
    /** Who has open questions, in the order of their first one. */
    async addressees(now: number) {
      const overdue = sql<number | string>`count(case when "remindAt" <= ${now} then 1 end)`.as('overdue')
      const people = awaited
        .select(['addressee', COUNT, overdue, db.fn.min('askedAt').as('oldest')])
        .groupBy('addressee')
        .orderBy(sql`min(${QUESTION_ORDER.rank})`)
        .orderBy('addressee')
      return (await read(people)).map((row) => ({ ...withCount(row), overdue: Number(row.overdue) }))
    },

    /** With no `addressees`, everyone's. */
    openQuestions(addressees: string[] | undefined, range: Range) {
      const query = awaited.select(['key', 'summary', 'addressee', 'text', 'askedAt', 'remindAt', 'escalated'])
      // PostgreSQL has no empty list.
      const theirs = addressees && query.where((row) => row.or(addressees.map((each) => row('addressee', '=', each))))
      return readListing(theirs ?? query, QUESTION_ORDER, range)
    },

    /** `period` narrows only the overturned issues; the other lists are of the present. */
    async issues(list: IssueList, period: Period, range: Range) {
      const { query, order } = issueLists(period)[list]
      const columns = query
        .select(['key', 'known', 'summary', 'status', 'reason', 'since'])
        .select(['blockedBy', 'waitsFor', 'failure', 'alert'])
      const listing = await readListing(columns, order, range)
      return { ...listing, rows: listing.rows.map((row) => ({ ...row, failure: failureOf(row.failure) })) }
    },

    /** What keeps issues from being checked, a row for each alert. */
    async faults() {
      const query = unchecked.select([COUNT, db.fn.min('failure').as('failure')])
      const rows = await read(query.groupBy('alert').orderBy('count', 'desc').orderBy('alert'))
      return rows.map((row) => ({ ...withCount(row), failure: failureOf(row.failure) }))
    },

    bulkCounts: async () => (await read(bulk.select(['waitsFor', COUNT]).groupBy('waitsFor'))).map(withCount),

    /** The latest first. With no `project`, those of all. */
    decisions(project: string | undefined, range: Range) {
      const all = db
        .selectFrom('decision')
        .select(['issueKey', 'summary', 'question', 'text', 'decidedBy', 'decidedAt'])
      const order: Order = { rank: sql.ref('decidedAt'), tie: ISSUE_AND_NUMBER, direction: 'desc' }
      return readListing(project === undefined ? all : all.where('project', '=', project), order, range)
    },

    async projectsWithDecisions(): Promise<string[]> {
      const rows = await read(db.selectFrom('decision').select('project').distinct().orderBy('project'))
      return rows.map(({ project }) => project)
    },

    /** The latest first. */
    async runs(issueId: string, range: Range) {
      const query = db.selectFrom('run').selectAll().where('issueId', '=', issueId)
      const listing = await readListing(query, byColumn('at', 'desc'), range)
      return { ...listing, rows: listing.rows.map((row) => ({ ...row, notes: JSON.parse(row.notes) as RunNotes })) }
    },
  }
}
