import { Kysely, PostgresDialect, type PostgresPool, type PostgresPoolClient } from 'kysely'
import pg from 'pg'
import { Fault } from '../lib/errors.ts'
import { clockStore } from './clocks.ts'
import { migrate, type OpenDatabase } from './database.ts'
import { databaseFault, explainQueryError, poolOptions } from './postgres-connection.ts'
import type { Tables } from './tables.ts'

const POOL = { application_name: 'issue-triage', max: 8, query_timeout: 30_000 }

/** The tables that replicas share. */
export async function openPostgresDatabase(url: string): Promise<OpenDatabase> {
  const pool = new pg.Pool({ ...poolOptions(url), ...POOL })
  // When a connection breaks, `pg` emits an error on the pool if it was idle, and else on the client. One that nobody
  // hears ends the process. There is nothing to do: a query on it fails too, and the pool makes a new connection.
  const ignore = () => {}
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore))

  const dialect = new PostgresDialect({ pool: forKysely(pool) })
  await migrate(dialect, 'The database in DATABASE_URL').catch(async (error) => {
    await pool.end()
    throw error
  })
  const db = new Kysely<Tables>({ dialect })
  return { db, check: () => clockStore(db).set('storageChecked', Date.now()) }
}

/** Turns the database's own trouble into a `Fault`. */
const forKysely = (pool: pg.Pool): PostgresPool => ({
  end: () => pool.end(),
  async connect() {
    try {
      return clientForKysely(await pool.connect())
    } catch (error) {
      throw databaseFault(error)
    }
  },
})

function clientForKysely(client: pg.PoolClient): PostgresPoolClient {
  // After a time-out the connection is still busy with that query, so it must not be used again.
  let failed = false
  const query = (sql: string, parameters: unknown[]) =>
    client.query(sql, parameters).catch((error) => {
      const explained = explainQueryError(error)
      failed ||= explained instanceof Fault
      throw explained
    })
  return {
    // The type's other form of `query` is for cursors, which we do not use.
    query: query as unknown as PostgresPoolClient['query'],
    release: (discard?: boolean) => client.release(discard || failed),
  }
}
