import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { Kysely, type SqliteDatabase, SqliteDialect } from 'kysely'
import { migrate, type OpenDatabase } from './database.ts'
import { explainOpenError, SqliteFile } from './sqlite-file.ts'
import type { Tables } from './tables.ts'

type Connection = { database: Sqlite.Database }

/** The embedded tables, in `dataDir/app.db`. */
export async function openSqliteDatabase(dataDir: string): Promise<OpenDatabase> {
  const path = join(dataDir, 'app.db')
  const file = new SqliteFile(path, await connect(path), () => connect(path))
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: forKysely(file) }) })
  return { db, check: () => file.check() }
}

async function connect(path: string): Promise<Connection> {
  let database: Sqlite.Database | undefined
  try {
    database = new Sqlite(path)
    // A power cut may lose the last rows, which costs a model call. The queue, which must lose none, syncs each push.
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL')
    // Kysely runs SQLite's migrations outside a transaction, and a kill would leave half the tables.
    database.exec('BEGIN')
    await migrate(new SqliteDialect({ database }), path)
    database.exec('COMMIT')
    return { database }
  } catch (error) {
    database?.close()
    throw explainOpenError(path, error)
  }
}

/** Sends each of Kysely's calls through `file`. */
const forKysely = (file: SqliteFile<Connection>): SqliteDatabase => ({
  get inTransaction() {
    return !file.isDamaged && file.use(({ database }) => database.inTransaction)
  },
  close: () => file.close(),
  prepare(sql) {
    const statement = file.use(({ database }) => database.prepare(sql))
    return {
      reader: statement.reader,
      all: (parameters) => file.use(() => statement.all(parameters)),
      run: (parameters) => file.use(() => statement.run(parameters)),
      iterate: (parameters) => file.use(() => statement.iterate(parameters)),
    }
  },
})
