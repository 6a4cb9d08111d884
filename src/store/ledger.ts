import { randomUUID } from 'node:crypto'
import type { ExpressionBuilder } from 'kysely'
import type { Charge } from '../model/cost.ts'
import type { Database, Tables } from './tables.ts'

export const dayOf = (at: number): string => new Date(at).toISOString().slice(0, 10)

/** What model calls cost. It is shared by all replicas, and a call that a crash cut off stays at its worst case. */
export function ledger(db: Database) {
  return {
    async callsSince(issueId: string, since: number): Promise<number> {
      const calls = db.selectFrom('call').select(db.fn.countAll().as('count')).where('issueId', '=', issueId)
      return Number((await calls.where('at', '>=', since).where('ran', '=', 1).executeTakeFirst())?.count)
    },

    spentOn: async (day: string): Promise<number> =>
      (await db.selectFrom('spend').select('usd').where('day', '=', day).executeTakeFirst())?.usd ?? 0,

    /**
     * Takes `usd` out of the day's budget in one statement, and returns the way to settle; or nothing, if it is spent.
     * A bulk call must also fit `bulkLimitUsd`.
     */
    async reserve(
      call: { issueId: string; model: string; usd: number; at: number },
      dailyUsd: number,
      bulkLimitUsd?: number,
    ) {
      const [id, day] = [randomUUID(), dayOf(call.at)]
      const isBulk = bulkLimitUsd !== undefined
      if (call.usd > (bulkLimitUsd ?? dailyUsd)) return undefined
      const adding = (usd: number) => (row: ExpressionBuilder<Tables, 'spend'>) => ({
        usd: row('spend.usd', '+', usd),
        bulkUsd: row('spend.bulkUsd', '+', isBulk ? usd : 0),
      })
      const reserved = await db
        .insertInto('spend')
        .values({ day, usd: call.usd, bulkUsd: isBulk ? call.usd : 0 })
        .onConflict((conflict) =>
          conflict
            .column('day')
            .doUpdateSet(adding(call.usd))
            .where('spend.usd', '<=', dailyUsd - call.usd)
            .where('spend.bulkUsd', '<=', (bulkLimitUsd ?? dailyUsd) - call.usd),
        )
        .returning('day')
        .executeTakeFirst()
      if (!reserved) return undefined
      await db
        .insertInto('call')
        .values({ ...call, id, ran: 1 })
        .execute()

      return async ({ tokens, usd, ran, ms }: Charge): Promise<void> => {
        const counts = tokens && { inputTokens: tokens.input, cachedTokens: tokens.cached, outputTokens: tokens.output }
        await db
          .updateTable('call')
          .set({ ...counts, usd, ran: Number(ran), ms })
          .where('id', '=', id)
          .execute()
        await db
          .updateTable('spend')
          .set(adding(usd - call.usd))
          .where('day', '=', day)
          .execute()
      }
    },

    prune: (before: number) => db.deleteFrom('call').where('at', '<', before).execute(),
  }
}
