import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import Database from 'better-sqlite3'
import { UsageError } from '../lib/errors.ts'
import type { Job } from './queue.ts'
import { explainOpenError } from './sqlite-file.ts'
import { requireSqlite } from './sqlite-module.ts'

/** `user_version` counts those that have run. A released migration is never edited. */
const MIGRATIONS = [
  `CREATE TABLE job (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    running INTEGER NOT NULL DEFAULT 0,
    cause TEXT NOT NULL,
    askedAt REAL NOT NULL,
    dueAt REAL NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    UNIQUE (key, running)
  );
  CREATE INDEX job_by_time ON job (running, dueAt);`,
  `ALTER TABLE job ADD COLUMN urgent INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE job ADD COLUMN storedAt REAL;
  UPDATE job SET storedAt = askedAt;
  CREATE INDEX urgent_job_by_time ON job (running, dueAt) WHERE urgent = 1;`,
]

const INSERT = `
  INSERT INTO job (key, cause, askedAt, urgent, dueAt, storedAt, failures)
  VALUES (@key, @cause, @askedAt, @urgent, @dueAt, @storedAt, @failures)`
const OR_REPLACE = `
  ON CONFLICT DO UPDATE SET cause = excluded.cause, askedAt = excluded.askedAt, failures = excluded.failures,
    dueAt = min(dueAt, excluded.dueAt), storedAt = excluded.storedAt`
const WAITING = `
  SELECT * FROM job
  WHERE running = 0 AND NOT EXISTS (SELECT 1 FROM job other WHERE other.key = job.key AND other.running = 1)`

export interface JobRow extends Omit<Job, 'urgent'> {
  id: number
  urgent: 0 | 1
  dueAt: number
  failures: number
}

export type JobTable = ReturnType<typeof jobTable>

export const jobOf = ({ key, cause, askedAt, urgent }: JobRow): Job => ({
  key,
  cause,
  askedAt,
  ...(urgent === 1 && { urgent: true }),
})

/**
 * The rows of `queue.db`. Jobs that were running when it was last closed are due again. The file stays locked until
 * `database` is closed, or until the process dies.
 */
export function openJobTable(file: string): JobTable {
  requireSqlite()
  const dataDir = dirname(file)
  let db: Database.Database | undefined
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    db = new Database(file, { timeout: 0 })
    db.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL')
    migrate(db)
    const table = jobTable(db)
    table.transaction(() => {
      table.rewind(Date.now())
      for (const row of table.running()) table.putBack({ ...row, dueAt: Date.now() })
    })
    return table
  } catch (error) {
    db?.close()
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') {
      throw new UsageError(
        `${dataDir} is in use by another issue-triage process. Stop it, or choose another dataDir. ` +
          'To run several instances, set DATABASE_URL.',
      )
    }
    throw explainOpenError(file, error)
  }
}

function migrate(db: Database.Database): void {
  const version = Number(db.pragma('user_version', { simple: true }))
  if (version > MIGRATIONS.length) {
    throw new UsageError(`${db.name} was written by a newer version of issue-triage. Upgrade, or restore a backup.`)
  }
  const pending = MIGRATIONS.slice(version).join('')
  if (pending) db.exec(`BEGIN; ${pending} PRAGMA user_version = ${MIGRATIONS.length}; COMMIT`)
}

function jobTable(db: Database.Database) {
  const push = db.prepare(`${INSERT} ${OR_REPLACE}`)
  const schedule = db.prepare(`${INSERT} ON CONFLICT DO NOTHING`)
  const putBack = db.prepare(`${INSERT} ${OR_REPLACE} WHERE dueAt > excluded.dueAt`)
  const markUrgent = db.prepare('UPDATE job SET urgent = 1 WHERE key = ? AND running = 0 AND urgent = 0')
  const remove = db.prepare('DELETE FROM job WHERE key = ? AND running = 1')
  const markRunning = db.prepare('UPDATE job SET running = 1 WHERE id = ?')
  const rewind = db.prepare('UPDATE job SET dueAt = dueAt - (storedAt - @now), storedAt = @now WHERE storedAt > @now')
  const running = db.prepare<[], JobRow>('SELECT * FROM job WHERE running = 1')
  const next = db.prepare<[], JobRow>(`${WAITING} ORDER BY dueAt, id LIMIT 1`)
  const nextUrgent = db.prepare<[], JobRow>(`${WAITING} AND urgent = 1 ORDER BY dueAt, id LIMIT 1`)
  const rowsOf = db.prepare<[string], JobRow>('SELECT * FROM job WHERE key = ? ORDER BY running DESC')
  const countDue = db.prepare<[number], number>('SELECT count(*) FROM job WHERE running = 0 AND dueAt <= ?').pluck()
  const inTransaction = db.transaction((work: () => unknown) => work())

  function store(statement: Database.Statement, job: Job, dueAt: number, failures = 0): void {
    statement.run({ ...job, urgent: job.urgent ? 1 : 0, dueAt, failures, storedAt: Date.now() })
    if (job.urgent) markUrgent.run(job.key)
  }

  return {
    database: db,
    push: (job: Job, dueAt: number) => store(push, job, dueAt),
    schedule: (job: Job, dueAt: number) => store(schedule, job, dueAt),
    /** Makes a running job wait again. If its key has a waiting job, the one that is due first stays. */
    putBack(row: JobRow) {
      remove.run(row.key)
      store(putBack, jobOf(row), row.dueAt, row.failures)
    },
    markUrgent: (key: string) => markUrgent.run(key),
    remove: (row: JobRow) => remove.run(row.key),
    markRunning: (row: JobRow) => markRunning.run(row.id),
    /** Jobs that were stored by a clock that was ahead keep their delay, counted from `now`. */
    rewind: (now: number) => rewind.run({ now }),
    running: () => running.all(),
    /** The waiting job that is due first, among the keys that are not running. */
    next: () => next.get(),
    nextUrgent: () => nextUrgent.get(),
    jobsOf: (key: string) => rowsOf.all(key).map(jobOf),
    countDue: (now: number) => countDue.get(now) ?? 0,
    /** A power cut may undo commits that were not `synced`, but only from some point to the last. */
    transaction<T>(work: () => T, synced = false): T {
      db.exec(`PRAGMA synchronous = ${synced ? 'FULL' : 'NORMAL'}`)
      return inTransaction(work) as T
    },
  }
}
