import { type Dialect, Kysely, Migrator } from 'kysely'
import { messageOf, UsageError } from '../lib/errors.ts'
import { MIGRATIONS } from './migrations.ts'
import type { Database, Tables } from './tables.ts'

/** The tables. A query throws a `Fault` if the database is to blame, and a plain error if the query is. */
export interface OpenDatabase {
  db: Database
  /** Rejects with a `Fault` while the tables cannot be written. */
  check(): Promise<void>
}

/** Brings the tables up to date. `name` says which database it is, for an error. */
export async function migrate(dialect: Dialect, name: string): Promise<void> {
  const db = new Kysely<Tables>({ dialect })
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } }).migrateToLatest()
  if (!error) return
  if (!/previously executed migration .* is missing/.test(messageOf(error))) throw error
  throw new UsageError(`${name} was written by a newer version of issue-triage. Upgrade, or restore a backup.`)
}
