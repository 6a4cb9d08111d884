// The queue and the tables are in PostgreSQL when there is a `DATABASE_URL`, and else in `dataDir`. Only the chosen
// store's libraries are loaded.
import type { OpenDatabase } from './database.ts'
import type { OpenQueue } from './queue.ts'

/** Open the queue before the tables, since it makes and locks `dataDir`. `onError` hears of background trouble. */
export async function openQueue(
  dataDir: string,
  databaseUrl: string | undefined,
  onError: (error: Error) => void,
): Promise<OpenQueue> {
  if (databaseUrl) return (await import('./postgres-queue.ts')).openPostgresQueue(databaseUrl, onError)
  return (await import('./sqlite-queue.ts')).openSqliteQueue(dataDir)
}

export async function openDatabase(dataDir: string, databaseUrl: string | undefined): Promise<OpenDatabase> {
  if (databaseUrl) return (await import('./postgres-database.ts')).openPostgresDatabase(databaseUrl)
  return (await import('./sqlite-database.ts')).openSqliteDatabase(dataDir)
}
