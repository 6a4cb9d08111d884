import { createRequire } from 'node:module'
import { PgBoss } from 'pg-boss'
import { UsageError } from '../lib/errors.ts'
import { databaseFault, poolOptions } from './postgres-connection.ts'
import type { Job } from './queue.ts'

export const QUEUE = 'triage'
const SCHEMA = 'issue_triage_queue'
const KNOWN_VERSION: number = createRequire(import.meta.url)('pg-boss/package.json').pgboss.schema
const DAY_S = 86_400

// pg-boss runs jobs by priority, then by age. A priority is the seconds from the due time until 2030, so that the job
// due longest runs first. An urgent job has a bonus that outweighs any such time. The sum fits a 32-bit integer.
const PRIORITY_ZERO_MS = Date.UTC(2030, 0)
const MAX_TIME_PRIORITY = 700_000_000
const URGENT_BONUS = 2 * MAX_TIME_PRIORITY + 1
export const MIN_URGENT_PRIORITY = MAX_TIME_PRIORITY + 1

/** No issue has this key. */
const TEST_JOB: Job = { key: 'storage check', cause: 'timer', askedAt: 0 }

const POOL = { application_name: 'issue-triage queue', max: 5, query_timeout: 20_000 }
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
const WAITING = `${OF_KEY} AND state IN ('created', 'retry')`
const BONUS = `CASE WHEN priority >= ${MIN_URGENT_PRIORITY} THEN ${URGENT_BONUS} ELSE 0 END`
const MERGE = `
  UPDATE ${JOBS} SET data = CASE WHEN $6 OR start_after > ${DUE_AT} THEN $2::jsonb ELSE data END,
    created_on = CASE WHEN start_after > ${DUE_AT} THEN now() ELSE created_on END,
    start_after = least(start_after, ${DUE_AT}),
    priority = greatest(priority - ${BONUS}, $4) + greatest(${BONUS}, $5)
  WHERE ${WAITING} RETURNING id`
const MARK_URGENT = `
  UPDATE ${JOBS} SET priority = priority + ${URGENT_BONUS} WHERE ${WAITING} AND priority < ${MIN_URGENT_PRIORITY}`
const DROP_LATER = `DELETE FROM ${JOBS} WHERE ${OF_KEY} AND state = 'created' AND start_after > now()`
// A row that was written in the future was written while the database's clock was ahead. The margin is for writes that
// began after this statement did. pg-boss looks for dead replicas only once its own marks lie in the past.
const FUTURE = "now() + interval '5s'"
const REWIND = `
  WITH waiting AS (
    UPDATE ${JOBS} SET start_after = start_after - (created_on - now()), created_on = now()
    WHERE name = '${QUEUE}' AND state < 'active' AND created_on > ${FUTURE}
  ), running AS (
    UPDATE ${JOBS} SET heartbeat_on = now() WHERE name = '${QUEUE}' AND state = 'active' AND heartbeat_on > ${FUTURE}
  )
  UPDATE ${SCHEMA}.queue SET monitor_claim_on = NULL, monitor_on = NULL, maintain_on = NULL
  WHERE greatest(monitor_claim_on, monitor_on, maintain_on) > ${FUTURE}`
const JOBS_OF = `
  SELECT data, priority FROM ${JOBS} WHERE ${OF_KEY} AND state IN ('created', 'retry', 'active') ORDER BY state DESC`
const COUNT_DUE = `
  SELECT count(*)::int AS due FROM ${JOBS} WHERE name = '${QUEUE}' AND state < 'active' AND start_after <= now()`

/** A row's `data`. Whether the job is urgent is kept in the row's priority alone. */
export interface StoredJob {
  job: Omit<Job, 'urgent'>
  failures: number
}

export const jobOf = ({ data, priority }: { data: StoredJob; priority: number }): Job => ({
  ...data.job,
  ...(priority >= MIN_URGENT_PRIORITY && { urgent: true }),
})

const dataOf = ({ key, cause, askedAt }: Job, failures: number): StoredJob => ({
  job: { key, cause, askedAt },
  failures,
})
const delayOf = (dueAt: number) => Math.max(0, dueAt - Date.now()) / 1000
const bonusOf = (job: Job) => (job.urgent ? URGENT_BONUS : 0)

function timePriority(dueAt: number): number {
  const seconds = Math.ceil((PRIORITY_ZERO_MS - dueAt) / 1000)
  return Math.max(-MAX_TIME_PRIORITY, Math.min(seconds, MAX_TIME_PRIORITY))
}

export type PostgresJobTable = ReturnType<typeof jobTable>

/** Connects, and creates or upgrades the queue's schema. Replicas may do so at once. */
export async function startBoss(url: string, onError: (error: unknown) => void): Promise<PgBoss> {
  const boss = new PgBoss({ ...poolOptions(url), schema: SCHEMA, ...POOL, ...UPKEEP }).on('error', onError)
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
  const markUrgent = (key: string) => rows(MARK_URGENT, [key])

  function insert(job: Job, dueAt: number, failures: number) {
    const priority = timePriority(dueAt) + bonusOf(job)
    return boss.send(QUEUE, dataOf(job, failures), { singletonKey: job.key, startAfter: delayOf(dueAt), priority })
  }

  async function merge(job: Job, dueAt: number, failures: number, alwaysReplace: boolean): Promise<void> {
    const data = JSON.stringify(dataOf(job, failures))
    // The insert is refused if another caller added a waiting job since the update.
    do {
      const values = [job.key, data, delayOf(dueAt), timePriority(dueAt), bonusOf(job), alwaysReplace]
      if ((await rows(MERGE, values)).length > 0) return
    } while (!(await insert(job, dueAt, failures)))
  }

  return {
    push: (job: Job) => merge(job, Date.now(), 0, true),
    async schedule(job: Job, dueAt: number): Promise<void> {
      const inserted = await insert(job, dueAt, 0)
      if (!inserted && job.urgent) await markUrgent(job.key)
    },
    /** Makes a running job wait again. If its key has a waiting job, the one that is due first stays. */
    putBack: (job: Job, dueAt: number, failures: number) => merge(job, dueAt, failures, false),
    markUrgent,
    /** Removes the key's waiting job, unless it is due. */
    dropLater: (key: string) => rows(DROP_LATER, [key]),
    /** Stores a job that is not due for a year, and removes it. */
    async storeAndDrop(): Promise<void> {
      await insert(TEST_JOB, Date.now() + 365 * DAY_S * 1000, 0)
      await rows(DROP_LATER, [TEST_JOB.key])
    },
    /** Jobs that were stored by a clock that was ahead keep their delay, counted from now. */
    rewind: () => rows(REWIND),
    jobsOf: async (key: string): Promise<Job[]> => (await rows(JOBS_OF, [key])).map(jobOf),
    countDue: async (): Promise<number> => (await rows(COUNT_DUE))[0].due,
  }
}
