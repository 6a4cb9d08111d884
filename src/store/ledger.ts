import { randomUUID } from 'node:crypto'
import type { Charge } from '../model/cost.ts'
import type { Database } from './tables.ts'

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

    /** Takes `usd` out of today's budget in one statement, and returns the way to settle; or nothing, if it is spent. */
    async reserve(call: { issueId: string; model: string; usd: number }, dailyUsd: number) {
      const [id, at] = [randomUUID(), Date.now()]
      const day = dayOf(at)
      if (call.usd > dailyUsd) return undefined
      const reserved = await db
        .insertInto('spend')
        .values({ day, usd: call.usd })
        .onConflict((conflict) =>
          conflict
            .column('day')
            .doUpdateSet((row) => ({ usd: row('spend.usd', '+', call.usd) }))
            .where('spend.usd', '<=', dailyUsd - call.usd),
        )
        .returning('day')
        .executeTakeFirst()
      if (!reserved) return undefined
      await db
        .insertInto('call')
        .values({ ...call, id, at, ran: 1 })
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
          .set((row) => ({ usd: row('usd', '+', usd - call.usd) }))
          .where('day', '=', day)
          .execute()
      }
    },

    prune: (before: number) => db.deleteFrom('call').where('at', '<', before).execute(),
  }
}
