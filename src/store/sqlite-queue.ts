import { Fault, messageOf } from '../lib/errors.ts'
import { type Job, type JobHandler, type Queue, URGENT_PLACES } from './queue.ts'
import { askedByNow, cachedBacklog, retryDelayMs, stoppedFault, waitAtMost } from './queue-timing.ts'
import { type JobRow, type JobTable, jobOf, openJobTable } from './sqlite-queue-table.ts'

// Timers ignore changes of the clock, so a long wait is worked out anew now and then.
const LONGEST_SLEEP_MS = 60_000
const AFTER_FAILED_COMMIT_MS = 1000

interface Write {
  apply(): void
  /** Whether it must be on disk before it is confirmed. */
  synced: boolean
  resolve(): void
  reject(fault: Fault): void
}

/** The embedded queue, in `dataDir/queue.db`. One process at a time may hold it. */
export const openSqliteQueue = (dataDir: string): Queue => new SqliteQueue(openJobTable(dataDir))

class SqliteQueue implements Queue {
  readonly #table: JobTable
  readonly #runs = new Map<AbortController, Promise<void>>()
  #writes: Write[] = []
  /** The outcomes of runs. Unlike `#writes`, nobody waits for them, so they stay until a commit succeeds. */
  #outcomes: (() => void)[] = []
  #worker: { concurrency: number; handler: JobHandler } | undefined
  #turn: NodeJS.Immediate | undefined
  #timer: NodeJS.Timeout | undefined
  #lastCommitAt = Date.now()
  #closed = false

  constructor(table: JobTable) {
    this.#table = table
    table.transaction(() => {
      table.rewind(Date.now())
      for (const row of table.running()) table.putBack({ ...row, dueAt: Date.now() })
    })
  }

  readonly backlog = cachedBacklog(() => this.#read(() => this.#table.countDue(Date.now())))

  push(job: Job, handedOn = false): Promise<void> {
    return this.#write(() => this.#table.push(job, Date.now()), !handedOn)
  }

  schedule(job: Job, dueAt: number): Promise<void> {
    // A power cut that loses this brings back the running job that asked for it.
    return this.#write(() => this.#table.schedule(job, dueAt), false)
  }

  markUrgent(key: string): Promise<void> {
    return this.#write(() => this.#table.markUrgent(key), false)
  }

  jobsOf(key: string): Promise<Job[]> {
    return this.#read(() => this.#table.jobsOf(key))
  }

  async work(concurrency: number, handler: JobHandler): Promise<void> {
    this.#worker = { concurrency, handler }
    this.#commitSoon()
  }

  async stop(graceMs: number): Promise<void> {
    this.#worker = undefined
    await waitAtMost(graceMs, [...this.#runs.values()])
    if (this.#closed) return
    this.#commit()
    this.#closed = true
    clearTimeout(this.#timer)
    this.#table.close()
    for (const controller of this.#runs.keys()) controller.abort()
  }

  async #read<T>(query: () => T): Promise<T> {
    if (this.#closed) throw stoppedFault()
    return query()
  }

  #write(apply: () => void, synced: boolean): Promise<void> {
    if (this.#closed) return Promise.reject(stoppedFault())
    this.#commitSoon()
    return new Promise((resolve, reject) => this.#writes.push({ apply, synced, resolve, reject }))
  }

  #commitSoon(): void {
    if (!this.#closed) this.#turn ??= setImmediate(() => this.#commit())
  }

  /** Everything that one turn of the event loop asked for shares a transaction, and so at most one sync to disk. */
  #commit(): void {
    clearImmediate(this.#turn)
    clearTimeout(this.#timer)
    this.#turn = undefined
    const writes = this.#writes.splice(0)
    const synced = writes.some((write) => write.synced)
    try {
      const starts = this.#table.transaction(() => {
        if (Date.now() < this.#lastCommitAt) this.#table.rewind(Date.now())
        for (const write of writes) write.apply()
        for (const record of this.#outcomes) record()
        return this.#claim()
      }, synced)
      this.#lastCommitAt = Date.now()
      this.#outcomes = []
      for (const write of writes) write.resolve()
      for (const start of starts) start()
    } catch (error) {
      const message = `Cannot write to queue.db: ${messageOf(error)}. Check the disk that holds dataDir.`
      for (const write of writes) write.reject(new Fault('database', message, { transient: true }))
      this.#wakeIn(AFTER_FAILED_COMMIT_MS)
    }
  }

  /** Takes due jobs while there is room. If room is left, sets the timer for the next job. */
  #claim(): (() => void)[] {
    const starts: (() => void)[] = []
    const worker = this.#worker
    while (worker) {
      const row = this.#nextToStart(worker.concurrency - this.#runs.size - starts.length)
      if (!row) break
      if (row.dueAt > Date.now()) {
        this.#wakeIn(row.dueAt - Date.now())
        break
      }
      this.#table.markRunning(row)
      starts.push(() => this.#start(row, worker.handler))
    }
    return starts
  }

  /** The job to start next, which may not be due yet. `freePlaces` is negative while urgent jobs use their own. */
  #nextToStart(freePlaces: number): JobRow | undefined {
    if (freePlaces + URGENT_PLACES <= 0) return undefined
    const urgent = this.#table.nextUrgent()
    if (freePlaces <= 0 || (urgent && urgent.dueAt <= Date.now())) return urgent
    return this.#table.next()
  }

  #wakeIn(delayMs: number): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.#commit(), Math.min(delayMs, LONGEST_SLEEP_MS))
  }

  #start(row: JobRow, handler: JobHandler): void {
    const { failures } = row
    const controller = new AbortController()
    const end = (outcome: () => void) => {
      this.#runs.delete(controller)
      this.#outcomes.push(outcome)
      this.#commitSoon()
    }
    const remove = () => this.#table.remove(row)
    const retry = () =>
      this.#table.putBack({ ...row, failures: failures + 1, dueAt: Date.now() + retryDelayMs(failures) })
    const run = Promise.resolve()
      .then(() => handler(askedByNow(jobOf(row)), controller.signal))
      .then(
        () => end(remove),
        () => end(retry),
      )
    this.#runs.set(controller, run)
  }
}
