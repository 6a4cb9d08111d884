import {
  type DatabaseConnection,
  type Driver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely'
import type { Database, Tables } from './tables.ts'

export type RunQuery = (sql: string, parameters: readonly unknown[]) => Promise<QueryResult<unknown>>

const DIALECTS = {
  sqlite: { Adapter: SqliteAdapter, Compiler: SqliteQueryCompiler, Introspector: SqliteIntrospector },
  postgres: { Adapter: PostgresAdapter, Compiler: PostgresQueryCompiler, Introspector: PostgresIntrospector },
}

/**
 * The tables, for a thread that has another thread run its queries. SQLite blocks the thread that runs a query, and
 * one for the dashboard may take long.
 */
export function remoteDatabase(kind: keyof typeof DIALECTS, runQuery: RunQuery): Database {
  const { Adapter, Compiler, Introspector } = DIALECTS[kind]
  return new Kysely<Tables>({
    dialect: {
      createAdapter: () => new Adapter(),
      createQueryCompiler: () => new Compiler(),
      createIntrospector: (db) => new Introspector(db),
      createDriver: () => remoteDriver(runQuery),
    },
  })
}

function remoteDriver(runQuery: RunQuery): Driver {
  const nothing = async () => {}
  const refuse = () => {
    throw new Error('Only single queries can be sent to another thread: no transactions or streams.')
  }
  const connection: DatabaseConnection = {
    executeQuery: async <Row>({ sql, parameters }: { sql: string; parameters: readonly unknown[] }) =>
      (await runQuery(sql, parameters)) as QueryResult<Row>,
    streamQuery: refuse,
  }
  return {
    init: nothing,
    acquireConnection: async () => connection,
    releaseConnection: nothing,
    destroy: nothing,
    beginTransaction: refuse,
    commitTransaction: refuse,
    rollbackTransaction: refuse,
  }
}
