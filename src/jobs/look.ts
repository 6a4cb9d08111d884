import type { Charge } from '../model/cost.ts'
import type { IssueRecord } from '../store/issues.ts'
import type { Job } from '../store/queue.ts'
import type { RunNotes } from '../store/runs.ts'
import type { Status } from '../triage/index.ts'
import type { Context } from './context.ts'

export interface Result {
  status: Status
  reason: string
}

/** One job's work on one issue: the record as it changes, and what goes into the run log. */
export class Look {
  readonly context: Context
  readonly job: Job
  readonly signal: AbortSignal
  readonly startedAt = Date.now()
  readonly before: IssueRecord
  readonly charges: Charge[] = []
  readonly notes: RunNotes = { writes: [], unread: [], leftOut: 0, belowThreshold: [] }
  record: IssueRecord
  /** When the issue was last read. */
  readAt = 0
  /** When the next look is due. */
  wakeAt = Number.POSITIVE_INFINITY
  #saved: IssueRecord

  constructor(context: Context, job: Job, signal: AbortSignal, record: IssueRecord) {
    this.context = context
    this.job = job
    this.signal = signal
    this.before = this.record = this.#saved = record
  }

  update(changes: Partial<IssueRecord>): void {
    this.record = { ...this.record, ...changes }
  }

  async save(changes: Partial<IssueRecord> = {}): Promise<void> {
    this.update(changes)
    // Another replica may have the job by now.
    this.signal.throwIfAborted()
    await this.context.store.issues.save(this.record, this.#saved)
    this.#saved = this.record
  }

  wakeBy(at: number | null | undefined): void {
    this.wakeAt = Math.min(this.wakeAt, at ?? this.wakeAt)
  }
}
