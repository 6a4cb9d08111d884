/** Why an issue is looked at. */
export type JobCause = 'webhook' | 'sweep' | 'timer' | 'resume'

export interface Job {
  /** An issue id. Jobs with the same key never run at the same time. */
  key: string
  cause: JobCause
  /** When the job was asked for, in epoch ms. */
  askedAt: number
  /** Once due, it starts before every job that is not urgent. */
  urgent?: boolean
}

/** How many jobs may run beyond the concurrency if they are urgent, so that they need not wait for a model call to end. */
export const URGENT_PLACES = 4

/** The signal aborts when the job is no longer this process's to finish. A throw means another try, with back-off. */
export type JobHandler = (job: Job, signal: AbortSignal) => Promise<void>

/**
 * A durable queue. A key has at most one waiting job, besides one that is running. Where two jobs become one, it is
 * urgent if either was. Jobs run at least once.
 */
export interface Queue {
  /**
   * Stores a job that is due now. It replaces the key's waiting job, and keeps that one's place if it was due. One that
   * a running job hands on need not be synced to disk, since a power cut would bring that job back.
   */
  push(job: Job, handedOn?: boolean): Promise<void>
  /** Stores a job that is due at `dueAt`, unless the key has a waiting job. */
  schedule(job: Job, dueAt: number): Promise<void>
  /** Makes the key's waiting job urgent, if it has one. */
  markUrgent(key: string): Promise<void>
  /** The key's waiting and running jobs. */
  jobsOf(key: string): Promise<Job[]>
  /** How many jobs are due and not yet running. Cheap enough to call for each webhook; it may lag by a second. */
  backlog(): Promise<number>
}

/** The queue, in the thread that opened it. */
export interface OpenQueue extends Queue {
  /** Rejects with a `Fault` while a job cannot be stored. It also corrects the times that a clock ahead has stored. */
  check(): Promise<void>
  /** Starts running jobs, the urgent ones first, and then those due longest. */
  work(concurrency: number, handler: JobHandler): Promise<void>
  /** Takes no more jobs, and waits up to `graceMs` for the running ones; the rest are aborted and run again later. */
  stop(graceMs: number): Promise<void>
}
