import { createRequire } from 'node:module'
import { PgBoss } from 'pg-boss'
import { UsageError } from '../lib/errors.ts'
import { checkDatabaseUrl, databaseFault } from './postgres-queue-faults.ts'
import type { Job } from './queue.ts'

export const QUEUE = 'triage'
const SCHEMA = 'issue_triage_queue'
const KNOWN_VERSION: number = createRequire(import.meta.url)('pg-boss/package.json').pgboss.schema
const DAY_S = 86_400
const PRIORITY_ZERO_MS = Date.UTC(2030, 0)

const POOL = { application_name: 'issue-triage queue', max: 5, keepAlive: true, query_timeout: 20_000 }
const UPKEEP = {
  superviseIntervalSeconds: 5,
  monitorIntervalSeconds: 5,
  maintenanceIntervalSeconds: 300,
  // Neither cron nor job dependencies are used.
  schedule: false,
  flowIntervalSeconds: 3600,
}
// A job that throws is put back by `putBack`. These retries are for one whose process died or stopped.
const QUEUE_OPTIONS = {
  policy: 'stately',
  heartbeatSeconds: 30,
  expireInSeconds: DAY_S,
  retryLimit: 2 ** 31 - 1,
  retryDelay: 1,
  retentionSeconds: 3650 * DAY_S,
  deleteAfterSeconds: 1,
} as const

// pg-boss has no call for these. The conditions on `policy` and the key match its index for stately queues.
const JOBS = `${SCHEMA}.job`
const OF_KEY = `name = '${QUEUE}' AND policy = 'stately' AND coalesce(singleton_key, '') = $1`
const DUE_AT = "now() + $3 * interval '1s'"
const MERGE = `
  UPDATE ${JOBS} SET data = CASE WHEN $5 OR start_after > ${DUE_AT} THEN $2::jsonb ELSE data END,
    start_after = least(start_after, ${DUE_AT}), priority = greatest(priority, $4)
  WHERE ${OF_KEY} AND state IN ('created', 'retry') RETURNING id`
const DROP_LATER = `DELETE FROM ${JOBS} WHERE ${OF_KEY} AND state = 'created' AND start_after > now()`
const JOBS_OF = `
  SELECT data FROM ${JOBS} WHERE ${OF_KEY} AND state IN ('created', 'retry', 'active') ORDER BY state DESC`
const COUNT_DUE = `
  SELECT count(*)::int AS due FROM ${JOBS} WHERE name = '${QUEUE}' AND state < 'active' AND start_after <= now()`

export interface StoredJob {
  job: Job
  failures: number
}

export type PostgresJobTable = ReturnType<typeof jobTable>

/** Connects, and creates or upgrades the queue's schema. Replicas may do so at once. */
export async function startBoss(url: string, onError: (error: unknown) => void): Promise<PgBoss> {
  checkDatabaseUrl(url)
  const boss = new PgBoss({ connectionString: url, schema: SCHEMA, ...POOL, ...UPKEEP }).on('error', onError)
  try {
    await boss.start()
    if (Number(await boss.schemaVersion()) > KNOWN_VERSION) {
      throw new UsageError(
        'The queue in DATABASE_URL was written by a newer version of issue-triage. Upgrade, or restore a backup.',
      )
    }
    await boss.createQueue(QUEUE, QUEUE_OPTIONS)
    return boss
  } catch (error) {
    await boss.stop({ graceful: false }).catch(onError)
    throw error instanceof UsageError ? error : databaseFault(error)
  }
}

/** The queue's rows. Times go as delays, so the database's clock need not agree with ours. */
export function jobTable(boss: PgBoss) {
  const rows = async (sql: string, values: unknown[] = []) => (await boss.getDb().executeSql(sql, values)).rows
  const delayOf = (dueAt: number) => Math.max(0, dueAt - Date.now()) / 1000
  // pg-boss runs jobs by priority, then by age. This makes it the order of due times, to the second.
  const priorityOf = (dueAt: number) => Math.ceil((PRIORITY_ZERO_MS - dueAt) / 1000)

  const insert = (stored: StoredJob, dueAt: number) =>
    boss.send(QUEUE, stored, { singletonKey: stored.job.key, startAfter: delayOf(dueAt), priority: priorityOf(dueAt) })

  async function merge(stored: StoredJob, dueAt: number, alwaysReplace: boolean): Promise<void> {
    // The insert is refused if another caller added a waiting job since the update.
    do {
      const values = [stored.job.key, JSON.stringify(stored), delayOf(dueAt), priorityOf(dueAt), alwaysReplace]
      if ((await rows(MERGE, values)).length > 0) return
    } while (!(await insert(stored, dueAt)))
  }

  return {
    push: (job: Job) => merge({ job, failures: 0 }, Date.now(), true),
    schedule: (job: Job, dueAt: number) => insert({ job, failures: 0 }, dueAt),
    /** Makes a running job wait again. If its key has a waiting job, the one that is due first stays. */
    putBack: (stored: StoredJob, dueAt: number) => merge(stored, dueAt, false),
    /** Removes the key's waiting job, unless it is due. */
    dropLater: (key: string) => rows(DROP_LATER, [key]),
    jobsOf: async (key: string): Promise<Job[]> => (await rows(JOBS_OF, [key])).map((row) => row.data.job),
    countDue: async (): Promise<number> => (await rows(COUNT_DUE))[0].due,
  }
}
