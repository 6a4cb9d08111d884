import { once } from 'node:events'
import { LRUCache } from 'lru-cache'
import type { JobWithMetadata, PgBoss } from 'pg-boss'
import { databaseFault, explainQueryError } from './postgres-connection.ts'
import {
  jobOf,
  jobTable,
  MIN_URGENT_PRIORITY,
  type PostgresJobTable,
  QUEUE,
  type StoredJob,
  startBoss,
} from './postgres-queue-table.ts'
import { type Job, type JobHandler, type OpenQueue, URGENT_PLACES } from './queue.ts'
import { askedByNow, cachedBacklog, retryDelayMs, stoppedFault, waitAtMost } from './queue-timing.ts'

/** How often one idle worker looks for jobs that this process has no timer for, such as another replica's. */
const TICK_MS = 1000
const LONGEST_TIMER_MS = 60_000
const TIMER_SLACK_MS = 2
const CLOSE_LIMIT_MS = 3000
const REPEAT_ERROR_AFTER_MS = 60_000
// Workers are woken one at a time instead of polling.
const WORK_OPTIONS = { pollingIntervalSeconds: 3600, heartbeatRefreshSeconds: 10, includeMetadata: true } as const

/** The queue that replicas share. `onError` hears of trouble in the background, each kind once a minute. */
export async function openPostgresQueue(url: string, onError: (error: Error) => void): Promise<OpenQueue> {
  const reported = new LRUCache<string, true>({ max: 16, ttl: REPEAT_ERROR_AFTER_MS })
  const boss = await startBoss(url, (error) => {
    const fault = databaseFault(error)
    if (reported.has(fault.message)) return
    reported.set(fault.message, true)
    onError(fault)
  })
  return new PostgresQueue(boss)
}

class PostgresQueue implements OpenQueue {
  readonly #boss: PgBoss
  readonly #table: PostgresJobTable
  /** Workers with no job, the one woken longest ago first. */
  readonly #idle = new Set<string>()
  /** The same, of the workers that take only urgent jobs. */
  readonly #idleForUrgent = new Set<string>()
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
    await this.#ask(() => this.#table.schedule(job, dueAt))
    this.#wakeIn(delayMs)
  }

  async markUrgent(key: string): Promise<void> {
    await this.#ask(() => this.#table.markUrgent(key))
    this.#wakeOne()
  }

  jobsOf(key: string): Promise<Job[]> {
    return this.#ask(() => this.#table.jobsOf(key))
  }

  async check(): Promise<void> {
    await this.#ask(this.#table.storeAndDrop)
    await this.#ask(this.#table.rewind)
  }

  async work(concurrency: number, handler: JobHandler): Promise<void> {
    for (let count = 0; count < concurrency + URGENT_PLACES; count++) {
      const onlyUrgent = count >= concurrency
      const idle = onlyUrgent ? this.#idleForUrgent : this.#idle
      const options = { ...WORK_OPTIONS, ...(onlyUrgent && { minPriority: MIN_URGENT_PRIORITY }) }
      const worker: string = await this.#boss.work(QUEUE, options, async (jobs: JobWithMetadata<StoredJob>[]) => {
        for (const job of jobs) await this.#occupy(worker, idle, () => this.#run(job, handler))
      })
      idle.add(worker)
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
    return query().catch((error) => Promise.reject(explainQueryError(error)))
  }

  async #occupy(worker: string, idle: Set<string>, run: () => Promise<void>): Promise<void> {
    idle.delete(worker)
    // Where there was one due job, there may be more.
    this.#wakeOne()
    try {
      await run()
    } finally {
      idle.add(worker)
      this.#boss.notifyWorker(worker)
    }
  }

  /** A throw from here leaves the job to pg-boss, which runs it again. */
  async #run(row: JobWithMetadata<StoredJob>, handler: JobHandler): Promise<void> {
    const { data, retryCount, signal: claim } = row
    const job = askedByNow(jobOf(row))
    // As with `putBack`, a job that pg-boss brought back replaces one that is due later.
    if (retryCount > 0) await this.#table.dropLater(job.key)
    const halt = new AbortController()
    const signal = AbortSignal.any([claim, halt.signal])
    this.#runs.add(halt)
    try {
      await Promise.race([once(halt.signal, 'abort'), handler(job, signal)])
      signal.throwIfAborted()
    } catch {
      signal.throwIfAborted()
      const delayMs = retryDelayMs(data.failures)
      await this.#table.putBack(job, Date.now() + delayMs, data.failures + 1)
      this.#wakeIn(delayMs)
    } finally {
      this.#runs.delete(halt)
    }
  }

  #wakeOne(): void {
    const idle = this.#idle.size > 0 ? this.#idle : this.#idleForUrgent
    const [worker] = idle
    if (!worker) return
    idle.delete(worker)
    idle.add(worker)
    this.#boss.notifyWorker(worker)
  }

  /** Called once a job is stored, since the database counts its delay from some moment of the write. */
  #wakeIn(delayMs: number): void {
    if (delayMs > LONGEST_TIMER_MS) return
    setTimeout(() => this.#wakeOne(), Math.max(0, delayMs) + TIMER_SLACK_MS).unref()
  }
}
