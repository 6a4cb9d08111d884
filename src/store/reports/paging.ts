// Lists change while they are read. So a page starts beside a given row, and not at a row number, which would shift.
import { type Expression, type SelectQueryBuilder, sql } from 'kysely'
import { storable } from '../issues.ts'
import { COUNT, read } from './read.ts'

/** A row's place in its list. `tie` tells rows of the same rank apart. */
export interface Position {
  rank: number
  tie: string
}

export interface Order {
  rank: Expression<number>
  tie: Expression<string>
  direction: 'asc' | 'desc'
}

/** With neither `after` nor `before`, the first rows. */
export interface Range {
  limit: number
  after?: Position | undefined
  before?: Position | undefined
}

export interface Listing<Row> {
  rows: (Row & Position)[]
  /** How many rows of the list come before these. */
  skipped: number
  total: number
}

const REVERSE = { asc: 'desc', desc: 'asc' } as const

export async function readListing<Tables, Name extends keyof Tables, Row>(
  query: SelectQueryBuilder<Tables, Name, Row>,
  { rank, tie, direction }: Order,
  { limit, after, before }: Range,
): Promise<Listing<Row>> {
  const beyond = (position: Position, way: Order['direction']) =>
    query.where(
      sql<boolean>`(${rank}, ${tie}) ${sql.raw(way === 'asc' ? '>' : '<')} (${position.rank}, ${storable(position.tie)})`,
    )
  async function count(some: typeof query): Promise<number> {
    const [row] = (await read(some.clearSelect().select(COUNT))) as { count: number | string }[]
    return Number(row?.count)
  }

  const start = before ?? after
  const way = before ? REVERSE[direction] : direction
  const nearest = (start ? beyond(start, way) : query)
    .select([sql`${rank}`.as('rank'), sql`${tie}`.as('tie')])
    .orderBy(rank, way)
    .orderBy(tie, way)
    .limit(limit)
  const rows = (await read(nearest)) as (Row & Position)[]
  if (before) rows.reverse()
  const skipped = start && rows[0] ? await count(beyond(rows[0], REVERSE[direction])) : 0
  return { rows, skipped, total: await count(query) }
}
