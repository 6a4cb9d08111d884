/** Why an issue is looked at. */
export type JobCause = 'webhook' | 'sweep' | 'timer' | 'resume'

export interface Job {
  /** An issue id. Jobs with the same key never run at the same time. */
  key: string
  cause: JobCause
  /** When the job was asked for, in epoch ms. */
  askedAt: number
}

/** The signal aborts when the job is no longer this process's to finish. A throw means another try, with back-off. */
export type JobHandler = (job: Job, signal: AbortSignal) => Promise<void>

/** A durable queue. A key has at most one waiting job, besides one that is running. Jobs run at least once. */
export interface Queue {
  /**
   * Stores a job that is due now. It replaces the key's waiting job, and keeps that one's place if it was due. One that
   * a running job hands on need not be synced to disk, since a power cut would bring that job back.
   */
  push(job: Job, handedOn?: boolean): Promise<void>
  /** Stores a job that is due at `dueAt`, unless the key has a waiting job. */
  schedule(job: Job, dueAt: number): Promise<void>
  /** The key's waiting and running jobs. */
  jobsOf(key: string): Promise<Job[]>
  /** How many jobs are due and not yet running. Cheap enough to call for each webhook; it may lag by a second. */
  backlog(): Promise<number>
  /** Starts running jobs, those due longest first. */
  work(concurrency: number, handler: JobHandler): Promise<void>
  /** Takes no more jobs, and waits up to `graceMs` for the running ones; the rest are aborted and run again later. */
  stop(graceMs: number): Promise<void>
}
