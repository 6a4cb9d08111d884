import { alertStore } from './alerts.ts'
import { clockStore } from './clocks.ts'
import { openPostgresDatabase, openSqliteDatabase } from './database.ts'
import { decisionStore } from './decisions.ts'
import { issueStore } from './issues.ts'
import { ledger } from './ledger.ts'
import type { Queue } from './queue.ts'
import { referenceStore } from './references.ts'
import { runStore } from './runs.ts'
import type { Database } from './tables.ts'

export type Store = ReturnType<typeof createStore>

export const createStore = (db: Database, queue: Queue) => ({
  db,
  queue,
  issues: issueStore(db),
  decisions: decisionStore(db),
  references: referenceStore(db),
  ledger: ledger(db),
  runs: runStore(db),
  alerts: alertStore(db),
  clocks: clockStore(db),
})

/** The queue and the tables: in PostgreSQL when there is a `databaseUrl`, and else in `dataDir`. */
export async function openStore(dataDir: string, databaseUrl: string | undefined, onError: (error: Error) => void) {
  // The queue comes first, since it locks `dataDir`.
  const queue = databaseUrl
    ? await (await import('./postgres-queue.ts')).openPostgresQueue(databaseUrl, onError)
    : (await import('./sqlite-queue.ts')).openSqliteQueue(dataDir)
  const db = await (databaseUrl ? openPostgresDatabase(databaseUrl, onError) : openSqliteDatabase(dataDir)).catch(
    async (error) => {
      await queue.stop(0)
      throw error
    },
  )
  return {
    ...createStore(db, queue),
    async close(graceMs: number): Promise<void> {
      await queue.stop(graceMs)
      await db.destroy()
    },
  }
}
