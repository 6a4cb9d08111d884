import { setImmediate as nextTurn } from 'node:timers/promises'
import { sql } from 'kysely'

export const COUNT = sql<number | string>`count(*)`.as('count')

/** pg returns counts as strings. */
export const withCount = <Row extends { count: number | string }>(row: Row) => ({ ...row, count: Number(row.count) })

let lastTurn = Promise.resolve()

/** SQLite answers on the calling thread, so one query starts per turn of the event loop, and webhooks go between. */
export async function read<Row>(query: { execute(): Promise<Row[]> }): Promise<Row[]> {
  lastTurn = lastTurn.then(() => nextTurn())
  await lastTurn
  return query.execute()
}
