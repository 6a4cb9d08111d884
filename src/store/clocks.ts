import type { Database } from './tables.ts'

export type ClockName = 'firstRun' | 'sweepStarted' | 'sweptUntil' | 'recovered' | 'storageChecked'

/** Times that all replicas share. One that lies in the future was stored by a machine whose clock was ahead. */
export function clockStore(db: Database) {
  const insert = (name: ClockName, at: number) => db.insertInto('clock').values({ name, at })
  const select = (name: ClockName) => db.selectFrom('clock').select('at').where('name', '=', name)

  return {
    get: async (name: ClockName): Promise<number | undefined> => (await select(name).executeTakeFirst())?.at,

    async set(name: ClockName, at: number): Promise<void> {
      await insert(name, at)
        .onConflict((conflict) => conflict.column('name').doUpdateSet({ at }))
        .execute()
    },

    /** Sets the clock to now if it has never been set, and reads it. */
    async start(name: ClockName): Promise<number> {
      await insert(name, Date.now())
        .onConflict((conflict) => conflict.doNothing())
        .execute()
      return (await select(name).executeTakeFirstOrThrow()).at
    },

    /** Moves the clock to `at`, if that is at least `gapMs` away, ahead or back. Of several replicas, one succeeds. */
    async advance(name: ClockName, at: number, gapMs = 0): Promise<boolean> {
      const moved = await insert(name, at)
        .onConflict((conflict) =>
          conflict
            .column('name')
            .doUpdateSet({ at })
            .where((row) => row.or([row('clock.at', '<=', at - gapMs), row('clock.at', '>=', at + gapMs)])),
        )
        .returning('name')
        .executeTakeFirst()
      return moved !== undefined
    },
  }
}
