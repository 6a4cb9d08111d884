import { join } from 'node:path'
import { type Job, type JobHandler, type OpenQueue, URGENT_PLACES } from './queue.ts'
import { askedByNow, cachedBacklog, retryDelayMs, stoppedFault, waitAtMost } from './queue-timing.ts'
import { SqliteFile } from './sqlite-file.ts'
import { type JobRow, type JobTable, jobOf, openJobTable } from './sqlite-queue-table.ts'

// Timers ignore changes of the clock, so a long wait is worked out anew now and then.
const LONGEST_SLEEP_MS = 60_000
const AFTER_FAILED_COMMIT_MS = 1000

type Change = (table: JobTable) => void

interface Write {
  apply: Change
  /** Whether it must be on disk before it is confirmed. */
  synced: boolean
  resolve(): void
  reject(error: unknown): void
}

/** The embedded queue, in `dataDir/queue.db`. One process at a time may hold it. */
export function openSqliteQueue(dataDir: string): OpenQueue {
  const path = join(dataDir, 'queue.db')
  return new SqliteQueue(new SqliteFile(path, openJobTable(path), () => openJobTable(path)))
}

class SqliteQueue implements OpenQueue {
  readonly #file: SqliteFile<JobTable>
  readonly #runs = new Map<AbortController, Promise<void>>()
  #writes: Write[] = []
  /** The outcomes of runs. Unlike `#writes`, nobody waits for them, so they stay until a commit succeeds. */
  #outcomes: Change[] = []
  #worker: { concurrency: number; handler: JobHandler } | undefined
  #turn: NodeJS.Immediate | undefined
  #timer: NodeJS.Timeout | undefined
  #lastCommitAt = Date.now()
  #closed = false

  constructor(file: SqliteFile<JobTable>) {
    this.#file = file
  }

  readonly backlog = cachedBacklog(() => this.#read((table) => table.countDue(Date.now())))

  push(job: Job, handedOn = false): Promise<void> {
    return this.#write((table) => table.push(job, Date.now()), !handedOn)
  }

  schedule(job: Job, dueAt: number): Promise<void> {
    // A power cut that loses this brings back the running job that asked for it.
    return this.#write((table) => table.schedule(job, dueAt), false)
  }

  markUrgent(key: string): Promise<void> {
    return this.#write((table) => table.markUrgent(key), false)
  }

  jobsOf(key: string): Promise<Job[]> {
    return this.#read((table) => table.jobsOf(key))
  }

  async check(): Promise<void> {
    if (this.#closed) throw stoppedFault()
    // A new file would not know of the running jobs, and might start their keys a second time.
    if (this.#file.isDamaged) for (const controller of this.#runs.keys()) controller.abort()
    await this.#file.check()
    this.#commitSoon()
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
    this.#file.close()
    for (const controller of this.#runs.keys()) controller.abort()
  }

  async #read<T>(query: (table: JobTable) => T): Promise<T> {
    if (this.#closed) throw stoppedFault()
    return this.#file.use(query)
  }

  #write(apply: Change, synced: boolean): Promise<void> {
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
      const starts = this.#file.use((table) =>
        table.transaction(() => {
          if (Date.now() < this.#lastCommitAt) table.rewind(Date.now())
          for (const write of writes) write.apply(table)
          for (const record of this.#outcomes) record(table)
          return this.#claim(table)
        }, synced),
      )
      this.#lastCommitAt = Date.now()
      this.#outcomes = []
      for (const write of writes) write.resolve()
      for (const start of starts) start()
    } catch (error) {
      for (const write of writes) write.reject(error)
      this.#wakeIn(AFTER_FAILED_COMMIT_MS)
    }
  }

  /** Takes due jobs while there is room. If room is left, sets the timer for the next job. */
  #claim(table: JobTable): (() => void)[] {
    const starts: (() => void)[] = []
    const worker = this.#worker
    while (worker) {
      const row = nextToStart(table, worker.concurrency - this.#runs.size - starts.length)
      if (!row) break
      if (row.dueAt > Date.now()) {
        this.#wakeIn(row.dueAt - Date.now())
        break
      }
      table.markRunning(row)
      starts.push(() => this.#start(row, worker.handler))
    }
    return starts
  }

  #wakeIn(delayMs: number): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.#commit(), Math.min(delayMs, LONGEST_SLEEP_MS))
  }

  #start(row: JobRow, handler: JobHandler): void {
    const { failures } = row
    const controller = new AbortController()
    const end = (outcome: Change) => {
      this.#runs.delete(controller)
      this.#outcomes.push(outcome)
      this.#commitSoon()
    }
    const remove: Change = (table) => table.remove(row)
    const retry: Change = (table) =>
      table.putBack({ ...row, failures: failures + 1, dueAt: Date.now() + retryDelayMs(failures) })
    const run = Promise.resolve()
      .then(() => handler(askedByNow(jobOf(row)), controller.signal))
      .then(
        () => end(controller.signal.aborted ? retry : remove),
        () => end(retry),
      )
    this.#runs.set(controller, run)
  }
}

/** The job to start next, which may not be due yet. `freePlaces` is negative while urgent jobs use their own. */
function nextToStart(table: JobTable, freePlaces: number): JobRow | undefined {
  if (freePlaces + URGENT_PLACES <= 0) return undefined
  const urgent = table.nextUrgent()
  if (freePlaces <= 0 || (urgent && urgent.dueAt <= Date.now())) return urgent
  return table.next()
}
