import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { messageOf, UsageError } from '../lib/errors.ts'
import type { Job } from './queue.ts'
import { requireSqlite } from './sqlite-module.ts'

const VERSION = 1
const SCHEMA = `
  CREATE TABLE job (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    running INTEGER NOT NULL DEFAULT 0,
    cause TEXT NOT NULL,
    askedAt REAL NOT NULL,
    dueAt REAL NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    UNIQUE (key, running)
  );
  CREATE INDEX job_by_time ON job (running, dueAt);
  PRAGMA user_version = ${VERSION};`

export interface JobRow extends Job {
  id: number
  dueAt: number
  failures: number
}

export type JobTable = ReturnType<typeof openJobTable>

/** The rows of `queue.db`. The file stays locked until `close`, or until the process dies. */
export function openJobTable(dataDir: string) {
  requireSqlite()
  const db = openLocked(dataDir)
  const insert = 'INSERT INTO job (key, cause, askedAt, dueAt, failures) VALUES (@key, @cause, @askedAt, @dueAt'
  const replace = `ON CONFLICT DO UPDATE SET cause = excluded.cause, askedAt = excluded.askedAt,
    failures = excluded.failures, dueAt = min(dueAt, excluded.dueAt)`
  const push = db.prepare(`${insert}, 0) ${replace}`)
  const schedule = db.prepare(`${insert}, 0) ON CONFLICT DO NOTHING`)
  const putBack = db.prepare(`${insert}, @failures) ${replace} WHERE dueAt > excluded.dueAt`)
  const remove = db.prepare('DELETE FROM job WHERE id = ?')
  const markRunning = db.prepare('UPDATE job SET running = 1 WHERE id = ?')
  const running = db.prepare<[], JobRow>('SELECT * FROM job WHERE running = 1')
  const next = db.prepare<[], JobRow>(`
    SELECT * FROM job WHERE running = 0 AND NOT EXISTS (SELECT 1 FROM job other WHERE other.key = job.key AND running = 1)
    ORDER BY dueAt, id LIMIT 1`)
  const jobsOf = db.prepare<[string], Job>('SELECT key, cause, askedAt FROM job WHERE key = ? ORDER BY running DESC')
  const countDue = db.prepare<[number], number>('SELECT count(*) FROM job WHERE running = 0 AND dueAt <= ?').pluck()
  const inTransaction = db.transaction((work: () => unknown) => work())

  return {
    push: (job: Job, dueAt: number) => push.run({ ...job, dueAt }),
    schedule: (job: Job, dueAt: number) => schedule.run({ ...job, dueAt }),
    /** Makes a running job wait again. If its key has a waiting job, the one that is due first stays. */
    putBack(row: JobRow) {
      remove.run(row.id)
      putBack.run(row)
    },
    remove: (row: JobRow) => remove.run(row.id),
    markRunning: (row: JobRow) => markRunning.run(row.id),
    running: () => running.all(),
    /** The waiting job that is due first, among the keys that are not running. */
    next: () => next.get(),
    jobsOf: (key: string) => jobsOf.all(key),
    countDue: (now: number) => countDue.get(now) ?? 0,
    /** A power cut may undo commits that were not `synced`, but only from some point to the last. */
    transaction<T>(work: () => T, synced = false): T {
      db.exec(`PRAGMA synchronous = ${synced ? 'FULL' : 'NORMAL'}`)
      return inTransaction(work) as T
    },
    close: () => db.close(),
  }
}

function openLocked(dataDir: string): Database.Database {
  const file = join(dataDir, 'queue.db')
  let db: Database.Database | undefined
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    db = new Database(file, { timeout: 0 })
    db.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL')
    const version = Number(db.pragma('user_version', { simple: true }))
    if (version > VERSION) {
      throw new UsageError(`${file} was written by a newer version of issue-triage. Upgrade, or restore a backup.`)
    }
    if (version === 0) db.exec(`BEGIN; ${SCHEMA} COMMIT`)
    return db
  } catch (error) {
    db?.close()
    if (error instanceof UsageError) throw error
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') {
      throw new UsageError(
        `${dataDir} is in use by another issue-triage process. Stop it, or choose another dataDir. ` +
          'To run several instances, set DATABASE_URL.',
      )
    }
    throw new UsageError(
      `Cannot open ${file}: ${messageOf(error)}. Check that dataDir is writable; if the file is damaged, move it away.`,
    )
  }
}
