import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import type { PoolConfig } from 'pg'
import { messageOf } from '../lib/errors.ts'
import { MIGRATIONS } from '../store/migrations.ts'
import { databaseFault, poolOptions } from '../store/postgres-connection.ts'
import { requireSqlite } from '../store/sqlite-module.ts'
import { type Finding, fail, ok } from './finding.ts'

const TIMEOUT_MS = 10_000
const APPLIED = 'SELECT name FROM kysely_migration'
const RIGHTS = `SELECT
  current_setting('transaction_read_only') = 'on' AS "readOnly",
  to_regclass('kysely_migration') IS NOT NULL AS used,
  has_database_privilege(current_database(), 'CREATE') AND has_schema_privilege(current_schema(), 'CREATE') AS "mayCreate"`

type Applied = { name: string }[]

/** Only reads, since the service may be running on this data, and in another version. */
export const checkStorage = (dataDir: string, databaseUrl: string | undefined): Promise<Finding> =>
  databaseUrl ? checkPostgres(databaseUrl) : checkDataDir(dataDir)

async function checkDataDir(dataDir: string): Promise<Finding> {
  requireSqlite()
  const nearest = nearestExisting(dataDir)
  if (!statSync(nearest).isDirectory()) return fail(`${nearest} is a file. Set dataDir to a folder.`)
  const file = join(dataDir, 'app.db')
  try {
    const files = nearest === dataDir ? readdirSync(dataDir).filter((name) => /\.db(-wal|-shm)?$/.test(name)) : []
    for (const name of ['', ...files]) accessSync(join(nearest, name), constants.R_OK | constants.W_OK)
  } catch (error) {
    const remedy = "Run doctor as the service's user, give that user the folder, or set dataDir to another."
    return fail(`Cannot write to dataDir: ${messageOf(error)}. ${remedy}`)
  }
  if (!existsSync(file)) return ok(`${dataDir} can be written. The first start makes the database.`)
  try {
    return checkVersion(file, appliedInSqlite(file))
  } catch (error) {
    return fail(`Cannot read ${file}: ${messageOf(error)}. If it is damaged, restore a backup or move it away.`)
  }
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)))

/** In WAL mode a reader holds up no writer. `queue.db` is left alone, since the service keeps it locked. */
function appliedInSqlite(file: string): Applied {
  const database = new Sqlite(file, { readonly: true })
  try {
    const used = database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'kysely_migration'").get()
    return used ? database.prepare<[], Applied[number]>(APPLIED).all() : []
  } finally {
    database.close()
  }
}

async function checkPostgres(url: string): Promise<Finding> {
  const options = poolOptions(url)
  const name = 'The database in DATABASE_URL'
  const { readOnly, used, mayCreate, applied } = await readPostgres(options).catch((error) => {
    throw databaseFault(error)
  })
  if (readOnly) return fail(`${name} is read-only. Point it at the primary server.`)
  if (!used && !mayCreate) return fail(`${name} does not let its user create tables. Make the user its owner.`)
  return checkVersion(name, applied)
}

async function readPostgres(options: PoolConfig) {
  const { default: pg } = await import('pg')
  const pool = new pg.Pool({ ...options, query_timeout: TIMEOUT_MS })
  try {
    const [rights] = (await pool.query<Record<'readOnly' | 'used' | 'mayCreate', boolean>>(RIGHTS)).rows
    return { ...rights, applied: rights?.used ? (await pool.query<Applied[number]>(APPLIED)).rows : [] }
  } finally {
    await pool.end()
  }
}

function checkVersion(name: string, applied: Applied): Finding {
  if (applied.some((migration) => !(migration.name in MIGRATIONS))) {
    return fail(`${name} was written by a newer version of issue-triage. Upgrade, or restore a backup.`)
  }
  const behind = applied.length < Object.keys(MIGRATIONS).length
  return ok(`${name} is usable.${behind ? ' The next start brings its tables up to date.' : ''}`)
}
