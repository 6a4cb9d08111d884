import { join } from 'node:path'
import { type Dialect, Kysely, Migrator, PostgresDialect, SqliteDialect } from 'kysely'
import { messageOf, UsageError } from '../lib/errors.ts'
import { MIGRATIONS } from './migrations.ts'
import { databaseFault } from './postgres-queue-faults.ts'
import type { Database, Tables } from './tables.ts'

const POOL = { max: 8, connectionTimeoutMillis: 10_000, query_timeout: 30_000 }

export async function openSqliteDatabase(dataDir: string): Promise<Database> {
  const { default: Sqlite } = await import('better-sqlite3')
  const file = join(dataDir, 'app.db')
  try {
    const database = new Sqlite(file)
    // A power cut may lose the last rows, which costs a model call. The queue, which must lose none, syncs each push.
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL')
    // Kysely runs SQLite's migrations outside a transaction, and a kill would leave half the tables.
    database.exec('BEGIN')
    const db = await migrated(new SqliteDialect({ database }), file)
    database.exec('COMMIT')
    return db
  } catch (error) {
    if (error instanceof UsageError) throw error
    const remedy = 'Check that dataDir is writable; if the file is damaged, restore a backup or move it away.'
    throw new UsageError(`Cannot open ${file}: ${messageOf(error)}. ${remedy}`)
  }
}

export async function openPostgresDatabase(url: string, onError: (error: Error) => void): Promise<Database> {
  const { default: pg } = await import('pg')
  const pool = new pg.Pool({ connectionString: url, ...POOL }).on('error', (error) => onError(databaseFault(error)))
  return migrated(new PostgresDialect({ pool }), 'The database in DATABASE_URL').catch((error) => {
    throw error instanceof UsageError ? error : databaseFault(error)
  })
}

async function migrated(dialect: Dialect, name: string): Promise<Database> {
  const db = new Kysely<Tables>({ dialect })
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } }).migrateToLatest()
  if (!error) return db
  await db.destroy()
  if (!/previously executed migration .* is missing/.test(messageOf(error))) throw error
  throw new UsageError(`${name} was written by a newer version of issue-triage. Upgrade, or restore a backup.`)
}
