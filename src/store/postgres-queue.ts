import { once } from 'node:events'
import { LRUCache } from 'lru-cache'
import type { Job as BossJob, PgBoss } from 'pg-boss'
import { databaseFault } from './postgres-queue-faults.ts'
import { jobTable, type PostgresJobTable, QUEUE, type StoredJob, startBoss } from './postgres-queue-table.ts'
import type { Job, JobHandler, Queue } from './queue.ts'
import { cachedBacklog, retryDelayMs, stoppedFault, waitAtMost } from './queue-timing.ts'

/** How often one idle worker looks for jobs that this process has no timer for, such as another replica's. */
const TICK_MS = 1000
const LONGEST_TIMER_MS = 60_000
const TIMER_SLACK_MS = 2
const CLOSE_LIMIT_MS = 3000
const REPEAT_ERROR_AFTER_MS = 60_000
// Workers are woken one at a time instead of polling.
const WORK_OPTIONS = { pollingIntervalSeconds: 3600, heartbeatRefreshSeconds: 10 }

/** The queue that replicas share. `onError` hears of trouble in the background, each kind once a minute. */
export async function openPostgresQueue(url: string, onError: (error: Error) => void): Promise<Queue> {
  const reported = new LRUCache<string, true>({ max: 16, ttl: REPEAT_ERROR_AFTER_MS })
  const boss = await startBoss(url, (error) => {
    const fault = databaseFault(error)
    if (reported.has(fault.message)) return
    reported.set(fault.message, true)
    onError(fault)
  })
  return new PostgresQueue(boss)
}

class PostgresQueue implements Queue {
  readonly #boss: PgBoss
  readonly #table: PostgresJobTable
  /** Workers with no job, the one woken longest ago first. */
  readonly #idle = new Set<string>()
  readonly #runs = new Set<AbortController>()
  #tick: NodeJS.Timeout | undefined
  #closed = false

  constructor(boss: PgBoss) {
    this.#boss = boss
    this.#table = jobTable(boss)
  }

  readonly backlog = cachedBacklog(() => this.#ask(() => this.#table.countDue()))

  async push(job: Job): Promise<void> {
    await this.#ask(() => this.#table.push(job))
    this.#wakeOne()
  }

  async schedule(job: Job, dueAt: number): Promise<void> {
    const delayMs = dueAt - Date.now()
    if (await this.#ask(() => this.#table.schedule(job, dueAt))) this.#wakeIn(delayMs)
  }

  jobsOf(key: string): Promise<Job[]> {
    return this.#ask(() => this.#table.jobsOf(key))
  }

  async work(concurrency: number, handler: JobHandler): Promise<void> {
    for (let count = 0; count < concurrency; count++) {
      const worker: string = await this.#boss.work<StoredJob>(QUEUE, WORK_OPTIONS, async (jobs) => {
        for (const job of jobs) await this.#occupy(worker, () => this.#run(job, handler))
      })
      this.#idle.add(worker)
    }
    this.#tick = setInterval(() => this.#wakeOne(), TICK_MS)
  }

  async stop(graceMs: number): Promise<void> {
    clearInterval(this.#tick)
    await waitAtMost(graceMs, [this.#boss.offWork(QUEUE)])
    this.#closed = true
    for (const run of this.#runs) run.abort()
    // If the database doesn't answer, the heartbeat frees the aborted jobs.
    await waitAtMost(CLOSE_LIMIT_MS, [this.#boss.stop({ timeout: CLOSE_LIMIT_MS / 2 })])
  }

  async #ask<T>(query: () => Promise<T>): Promise<T> {
    if (this.#closed) throw stoppedFault()
    return query().catch((error) => Promise.reject(databaseFault(error)))
  }

  async #occupy(worker: string, run: () => Promise<void>): Promise<void> {
    this.#idle.delete(worker)
    // Where there was one due job, there may be more.
    this.#wakeOne()
    try {
      await run()
    } finally {
      this.#idle.add(worker)
      this.#boss.notifyWorker(worker)
    }
  }

  /** A throw from here leaves the job to pg-boss, which runs it again. */
  async #run({ data, retryCount, signal: claim }: BossJob<StoredJob>, handler: JobHandler): Promise<void> {
    // As with `putBack`, a job that pg-boss brought back replaces one that is due later.
    if (retryCount > 0) await this.#table.dropLater(data.job.key)
    const halt = new AbortController()
    const signal = AbortSignal.any([claim, halt.signal])
    this.#runs.add(halt)
    try {
      await Promise.race([once(halt.signal, 'abort'), handler(data.job, signal)])
      signal.throwIfAborted()
    } catch {
      signal.throwIfAborted()
      const delayMs = retryDelayMs(data.failures)
      await this.#table.putBack({ ...data, failures: data.failures + 1 }, Date.now() + delayMs)
      this.#wakeIn(delayMs)
    } finally {
      this.#runs.delete(halt)
    }
  }

  #wakeOne(): void {
    const [worker] = this.#idle
    if (!worker) return
    this.#idle.delete(worker)
    this.#idle.add(worker)
    this.#boss.notifyWorker(worker)
  }

  /** Called once a job is stored, since the database counts its delay from some moment of the write. */
  #wakeIn(delayMs: number): void {
    if (delayMs > LONGEST_TIMER_MS) return
    setTimeout(() => this.#wakeOne(), Math.max(0, delayMs) + TIMER_SLACK_MS).unref()
  }
}
