import type { Database } from './tables.ts'

/** The alerts that are up. Each change is one statement, so that of several replicas just one sends the message. */
export const alertStore = (db: Database) => ({
  add: (cause: string, text: string) =>
    db
      .insertInto('alert')
      .values({ cause, text, sent: 0 })
      .onConflict((conflict) => conflict.doNothing())
      .execute(),

  takeUnsent: () => db.updateTable('alert').set({ sent: 1 }).where('sent', '=', 0).returningAll().execute(),

  putBack: (cause: string) => db.updateTable('alert').set({ sent: 0 }).where('cause', '=', cause).execute(),

  /** Removes the alert, unless an issue is still failed for its cause. */
  takeIfCleared: (cause: string) =>
    db
      .deleteFrom('alert')
      .where('cause', '=', cause)
      .where(({ not, exists }) => not(exists(db.selectFrom('issue').select('id').where('alert', '=', cause))))
      .returningAll()
      .executeTakeFirst(),
})
