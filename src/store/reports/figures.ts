// The figures of a period. A question or an issue counts on one day only, so that all figures add up to the same.
import { sql } from 'kysely'
import ms from 'ms'
import { dayOf } from '../ledger.ts'
import type { Database } from '../tables.ts'
import { COUNT, read, withCount } from './read.ts'

export const DAY_MS = ms('1d')
const SLICE_DAYS = 5

/** Whole UTC days, from the midnight `from`. */
export interface Period {
  from: number
  days: number
}

export type AnswerKind = 'differed' | 'ownAnswer' | 'followed' | 'unguided'
export type UnansweredKind = 'deleted' | 'overruled' | 'moot' | 'open'
export type UnreadyKind = 'waiting' | 'blocked' | 'failed' | 'other'

// With `exists`, PostgreSQL would hash all questions for each slice.
const WAS_ASKED = sql<boolean | number>`(
  select 1 from question where "issueId" = issue.id and ("overturnedAt" is null or "askedAt" <= "readyAt") limit 1
) is not null`

const ANSWER_KIND = sql<AnswerKind>`case
  when recommended is null then 'unguided'
  when chosen is null then 'ownAnswer'
  when chosen = recommended then 'followed'
  else 'differed' end`

const UNANSWERED_KIND = sql<UnansweredKind>`case
  when state in ('open', 'queued') then 'open'
  when state in ('moot', 'replaced') then 'moot'
  else state end`

const UNREADY_KIND = sql<UnreadyKind>`case when status in ('waiting', 'blocked', 'failed') then status else 'other' end`

const dayIn = ({ from }: Period, column: string) =>
  sql<number>`floor((${sql.ref(column)} - ${from}) / ${sql.lit(DAY_MS)})`.as('day')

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

export const figureReports = (db: Database) => ({
  /** Each answer that was given in the period, however old its question. */
  answers: (period: Period) =>
    inSlices(period, 'answeredAt', (within) =>
      db
        .selectFrom('question')
        .select([dayIn(period, 'answeredAt'), sql<number>`"answeredAt" - "askedAt"`.as('ms')])
        .select(['addressee', ANSWER_KIND.as('kind')])
        .where(within),
    ),

  /** The questions that were asked in the period and have no answer. A kind may come more than once. */
  async unanswered(period: Period) {
    const query = db
      .selectFrom('question')
      .select([UNANSWERED_KIND.as('kind'), COUNT])
      .where('state', '<>', 'decided')
    return (await inSlices(period, 'askedAt', (within) => query.where(within).groupBy('kind'))).map(withCount)
  },

  /** Each issue that first became ready in the period, whatever its status is now. */
  readyIssues: (period: Period) =>
    inSlices(period, 'readyAt', (within) =>
      db
        .selectFrom('issue')
        .select([dayIn(period, 'readyAt'), sql<number>`"readyAt" - "startedAt"`.as('ms'), WAS_ASKED.as('asked')])
        .select(sql<boolean | number>`"overturnedAt" is not null`.as('overturned'))
        .where(within),
    ),

  /** The issues that were never ready, by the day on which they were taken up, or failed before that could happen. */
  async unreadyIssues(period: Period) {
    const byDay = (column: string) =>
      db
        .selectFrom('issue')
        .select([dayIn(period, column), UNREADY_KIND.as('kind'), COUNT])
        .where('readyAt', 'is', null)
        .groupBy(['day', 'kind'])
    const takenUp = await inSlices(period, 'startedAt', (within) => byDay('startedAt').where(within))
    const failed = byDay('since')
      .where('status', '=', 'failed')
      .where('since', '>=', period.from)
      .where('startedAt', 'is', null)
    return [...takenUp, ...(await read(failed))].map(withCount)
  },

  async spend({ from }: Period) {
    const rows = await read(db.selectFrom('spend').selectAll().where('day', '>=', dayOf(from)))
    return rows.map(({ day, usd }) => ({ day: (Date.parse(day) - from) / DAY_MS, usd }))
  },

  async runTotals(issueId: string) {
    const sums = (['calls', 'inputTokens', 'outputTokens', 'usd'] as const).map((name) => db.fn.sum(name).as(name))
    const [row] = await read(db.selectFrom('run').select(sums).where('issueId', '=', issueId))
    const tokens = Number(row?.inputTokens) + Number(row?.outputTokens)
    return { calls: Number(row?.calls), tokens, usd: Number(row?.usd) }
  },
})
