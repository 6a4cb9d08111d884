import type { Database } from './tables.ts'

type Name = 'firstRun' | 'sweepStarted' | 'sweptUntil'

/** Times that all replicas share. */
export const clockStore = (db: Database) => ({
  /** Sets the clock to now if it has never been set, and reads it. */
  async start(name: Name): Promise<number> {
    await db
      .insertInto('clock')
      .values({ name, at: Date.now() })
      .onConflict((conflict) => conflict.doNothing())
      .execute()
    return (await db.selectFrom('clock').select('at').where('name', '=', name).executeTakeFirstOrThrow()).at
  },

  /** Moves the clock to `at`, if that is at least `gapMs` ahead. Of several replicas, one succeeds. */
  async advance(name: Name, at: number, gapMs = 0): Promise<boolean> {
    const moved = await db
      .insertInto('clock')
      .values({ name, at })
      .onConflict((conflict) =>
        conflict
          .column('name')
          .doUpdateSet({ at })
          .where('clock.at', '<=', at - gapMs),
      )
      .returning('name')
      .executeTakeFirst()
    return moved !== undefined
  },
})
