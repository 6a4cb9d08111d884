import { Kysely, PostgresDialect, type PostgresPool, type PostgresPoolClient } from 'kysely'
import pg from 'pg'
import { Fault } from '../lib/errors.ts'
import { clockStore } from './clocks.ts'
import { migrate, type OpenDatabase } from './database.ts'
import { databaseFault, explainQueryError, poolOptions } from './postgres-connection.ts'
import type { Tables } from './tables.ts'

const POOL = { application_name: 'issue-triage', max: 8, query_timeout: 30_000 }

interface Statement {
  sql: string
  parameters: unknown[]
}

/** The tables that replicas share. */
export async function openPostgresDatabase(url: string): Promise<OpenDatabase> {
  const pool = new pg.Pool({ ...poolOptions(url), ...POOL })
  // When a connection breaks, `pg` emits an error on the pool if it was idle, and else on the client. One that nobody
  // hears ends the process. There is nothing to do: a query on it fails too, and the pool makes a new connection.
  const ignore = () => {}
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore))

  let lastRefused: Statement | undefined
  const kyselyPool = forKysely(pool, (statement) => {
    lastRefused = statement
  })
  const dialect = new PostgresDialect({ pool: kyselyPool })
  await migrate(dialect, 'The database in DATABASE_URL').catch(async (error) => {
    await pool.end()
    throw error
  })
  const db = new Kysely<Tables>({ dialect })

  async function check(): Promise<void> {
    // The write below touches one small table, so it would miss a table that is damaged, gone or cannot grow.
    if (lastRefused) await tryWithoutEffect(kyselyPool, lastRefused)
    lastRefused = undefined
    await clockStore(db).set('storageChecked', Date.now())
  }
  return { db, check }
}

/** Rejects if the database still has a fault with this statement. */
async function tryWithoutEffect(pool: PostgresPool, { sql, parameters }: Statement): Promise<void> {
  const client = await pool.connect()
  try {
    await client.query('BEGIN', [])
    await client.query(sql, parameters)
  } catch (error) {
    if (error instanceof Fault) throw error
  } finally {
    // Discarding the connection rolls the transaction back.
    client.release(true)
  }
}

/** Turns the database's own trouble into a `Fault`. `onRefused` hears of a statement that met a lasting one. */
const forKysely = (pool: pg.Pool, onRefused: (statement: Statement) => void): PostgresPool => ({
  end: () => pool.end(),
  async connect() {
    try {
      return clientForKysely(await pool.connect(), onRefused)
    } catch (error) {
      throw databaseFault(error)
    }
  },
})

function clientForKysely(client: pg.PoolClient, onRefused: (statement: Statement) => void): PostgresPoolClient {
  // After a time-out the connection is still busy with that query, so it must not be used again.
  let failed = false
  const query = (sql: string, parameters: unknown[]) =>
    client.query(sql, parameters).catch((error) => {
      const explained = explainQueryError(error)
      failed ||= explained instanceof Fault
      if (explained instanceof Fault && !explained.transient) onRefused({ sql, parameters })
      throw explained
    })
  return {
    // The type's other form of `query` is for cursors, which we do not use.
    query: query as unknown as PostgresPoolClient['query'],
    release: (discard?: boolean) => client.release(discard || failed),
  }
}
