// What the dashboard reads. Counts go through Number(), since pg returns them as strings.
import { setImmediate as nextTurn } from 'node:timers/promises'
import { sql } from 'kysely'
import ms from 'ms'
import { storable } from './issues.ts'
import { dayOf } from './ledger.ts'
import type { RunNotes } from './runs.ts'
import type { Database } from './tables.ts'

export const DAY_MS = ms('1d')
const SLICE_DAYS = 5

/** Whole UTC days, from the midnight `from`. */
export interface Period {
  from: number
  days: number
}

export interface Range {
  offset: number
  limit: number
}

export type Reports = ReturnType<typeof reports>
export type IssueList = 'blocked' | 'failed' | 'issues'
export type IssueOutcome = 'clear' | 'clarified' | 'waiting' | 'blocked' | 'failed' | 'other'
export type QuestionFate =
  'differed' | 'ownAnswer' | 'followed' | 'unguided' | 'deleted' | 'overruled' | 'moot' | 'open'

const COUNT = sql<number | string>`count(*)`.as('count')
const counted = <Row extends { count: number | string }>(row: Row) => ({ ...row, count: Number(row.count) })

// With `exists`, PostgreSQL would hash all questions for each slice.
const WAS_ASKED = sql<boolean | number>`(select 1 from question where "issueId" = issue.id limit 1) is not null`

// A ready issue is `ignored` once it is resolved, and must still count as ready.
const OUTCOME = sql<IssueOutcome>`case
  when status in ('waiting', 'blocked', 'failed') then status
  when "readyAt" is null then 'other'
  when ${WAS_ASKED} then 'clarified'
  else 'clear' end`

const FATE = sql<QuestionFate>`case
  when state in ('open', 'queued') then 'open'
  when state in ('moot', 'replaced') then 'moot'
  when state <> 'decided' then state
  when recommended is null then 'unguided'
  when chosen is null then 'ownAnswer'
  when chosen = recommended then 'followed'
  else 'differed' end`

const dayIn = ({ from }: Period, column: string) =>
  sql<number>`floor((${sql.ref(column)} - ${from}) / ${sql.lit(DAY_MS)})`.as('day')

let lastTurn = Promise.resolve()

/** SQLite answers on the main thread, so one query starts per turn of the event loop, and webhooks go between. */
async function read<Row>(query: { execute(): Promise<Row[]> }): Promise<Row[]> {
  lastTurn = lastTurn.then(() => nextTurn())
  await lastTurn
  return query.execute()
}

/** Reads a period a few days at a time, which keeps each query short. */
async function inSlices<Row>(
  { from, days }: Period,
  column: string,
  query: (within: ReturnType<typeof sql<boolean>>) => { execute(): Promise<Row[]> },
): Promise<Row[]> {
  const slices: Row[][] = []
  for (let day = 0; day < days; day += SLICE_DAYS) {
    const [start, end] = [from + day * DAY_MS, from + Math.min(day + SLICE_DAYS, days) * DAY_MS]
    slices.push(await read(query(sql`${sql.ref(column)} >= ${start} and ${sql.ref(column)} < ${end}`)))
  }
  return ([] as Row[]).concat(...slices)
}

export function reports(db: Database) {
  const awaited = () =>
    db
      .selectFrom('question')
      .innerJoin('issue', 'issue.id', 'question.issueId')
      .where('state', '=', 'open')
      .where('status', 'not in', ['paused', 'ignored'])
  const listed = (list: IssueList) =>
    list === 'issues'
      ? db.selectFrom('issue').where('startedAt', '>', 0)
      : db.selectFrom('issue').where('status', '=', list)

  return {
    /** Who has open questions, the longest wait first. */
    async addressees() {
      const people = awaited().select(['addressee', COUNT, db.fn.min('askedAt').as('oldest')])
      return (await read(people.groupBy('addressee').orderBy('oldest').orderBy('addressee'))).map(counted)
    },

    openQuestions: (addressee: string | undefined, { offset, limit }: Range) =>
      read(
        (addressee === undefined ? awaited() : awaited().where('addressee', '=', storable(addressee)))
          .select(['key', 'summary', 'addressee', 'text', 'askedAt'])
          .orderBy('askedAt')
          .orderBy('issueId')
          .orderBy('number')
          .offset(offset)
          .limit(limit),
      ),

    countIssues: async (list: IssueList) => Number((await read(listed(list).select(COUNT)))[0]?.count),

    /** Blocked or failed issues, the longest wait first; or all that were taken up, the latest first. */
    issues: (list: IssueList, { offset, limit }: Range) =>
      read(
        (list === 'issues' ? listed(list).orderBy('startedAt', 'desc') : listed(list).orderBy('since'))
          .select(['key', 'summary', 'status', 'reason', 'since'])
          .orderBy('id')
          .offset(offset)
          .limit(limit),
      ),

    /** By the day on which they were taken up, or failed before that could happen. */
    async outcomes(period: Period) {
      const byDay = (column: string) =>
        db
          .selectFrom('issue')
          .select([dayIn(period, column), OUTCOME.as('outcome'), COUNT])
          .groupBy(['day', 'outcome'])
      const takenUp = await inSlices(period, 'startedAt', (within) => byDay('startedAt').where(within))
      const failed = byDay('since').where('status', '=', 'failed').where('since', '>=', period.from)
      return [...takenUp, ...(await read(failed.where('startedAt', 'is', null)))].map(counted)
    },

    /** A fate may come more than once. */
    async fates(period: Period) {
      const query = db.selectFrom('question').select([FATE.as('fate'), COUNT])
      return (await inSlices(period, 'askedAt', (within) => query.where(within).groupBy('fate'))).map(counted)
    },

    answerTimes: (period: Period) =>
      inSlices(period, 'answeredAt', (within) =>
        db
          .selectFrom('question')
          .select([dayIn(period, 'answeredAt'), sql<number>`"answeredAt" - "askedAt"`.as('ms'), 'addressee'])
          .where(within),
      ),

    readyTimes: (period: Period) =>
      inSlices(period, 'readyAt', (within) =>
        db
          .selectFrom('issue')
          .select([dayIn(period, 'readyAt'), sql<number>`"readyAt" - "startedAt"`.as('ms'), WAS_ASKED.as('asked')])
          .where(within),
      ),

    async spend({ from }: Period) {
      const rows = await read(db.selectFrom('spend').selectAll().where('day', '>=', dayOf(from)))
      return rows.map(({ day, usd }) => ({ day: (Date.parse(day) - from) / DAY_MS, usd }))
    },

    async runTotals(issueId: string) {
      const sums = (['calls', 'inputTokens', 'outputTokens', 'usd'] as const).map((name) => db.fn.sum(name).as(name))
      const [row] = await read(db.selectFrom('run').select(COUNT).select(sums).where('issueId', '=', issueId))
      const tokens = Number(row?.inputTokens) + Number(row?.outputTokens)
      return { count: Number(row?.count), calls: Number(row?.calls), tokens, usd: Number(row?.usd) }
    },

    /** The latest first. */
    async runs(issueId: string, { offset, limit }: Range) {
      const query = db.selectFrom('run').selectAll().where('issueId', '=', issueId)
      const rows = await read(query.orderBy('at', 'desc').orderBy('id').offset(offset).limit(limit))
      return rows.map((row) => ({ ...row, notes: JSON.parse(row.notes) as RunNotes }))
    },
  }
}
