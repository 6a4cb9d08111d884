// Reads the decisions and the issues' subjects from outside the service. It creates and migrates nothing, and never holds up the service.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Kysely, PostgresDialect, SqliteDialect } from 'kysely'
import { Fault, messageOf } from '../lib/errors.ts'
import { type DecisionStore, decisionStore } from './decisions.ts'
import { databaseFault, poolOptions } from './postgres-connection.ts'
import { type SubjectStore, subjectStore } from './subjects.ts'
import type { Database, Tables } from './tables.ts'

const POOL = { application_name: 'issue-triage-reader', max: 2, query_timeout: 30_000 }
const UNDEFINED_TABLE = '42P01'

export interface Memory {
  decisions: DecisionStore
  subjects: SubjectStore
}

const memoryIn = (db: Database): Memory => ({ decisions: decisionStore(db), subjects: subjectStore(db) })

interface MemoryReader {
  /** Gives no rows where the service has not made the table yet. */
  read<Row>(query: (memory: Memory) => Promise<Row[]>): Promise<Row[]>
  close(): Promise<void>
}

export async function openMemoryReader(dataDir: string, databaseUrl: string | undefined): Promise<MemoryReader> {
  return databaseUrl ? postgresReader(databaseUrl) : sqliteReader(join(dataDir, 'app.db'))
}

/** The file is opened for each read, since the service may make or replace it while a command runs. */
function sqliteReader(path: string): MemoryReader {
  return {
    async read(query) {
      if (!existsSync(path)) return []
      const { default: Sqlite } = await import('better-sqlite3')
      const database = async () => new Sqlite(path, { readonly: true, fileMustExist: true })
      const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) })
      try {
        return await query(memoryIn(db))
      } catch (error) {
        if (messageOf(error).startsWith('no such table')) return []
        throw new Fault('database', `Cannot read ${path}: ${messageOf(error)}.`)
      } finally {
        await db.destroy()
      }
    },
    close: async () => {},
  }
}

async function postgresReader(url: string): Promise<MemoryReader> {
  const { default: pg } = await import('pg')
  const pool = new pg.Pool({ ...poolOptions(url), ...POOL })
  // An error event that nobody hears ends the process. The query on that connection fails too, and is reported.
  const ignore = () => {}
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore))
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) })
  return {
    read: (query) =>
      query(memoryIn(db)).catch((error) => {
        if (error.code === UNDEFINED_TABLE) return []
        throw databaseFault(error)
      }),
    close: () => pool.end(),
  }
}
