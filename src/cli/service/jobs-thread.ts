// The entry point of the jobs' thread. Its other end is `remote-jobs.ts`.
import { constants, getPriority, setPriority } from 'node:os'
import { parentPort } from 'node:worker_threads'
import type { Config } from '../../config/schema.ts'
import type { SecretsSnapshot } from '../../config/secrets.ts'
import { copyOfSecrets } from '../../config/secrets-copy.ts'
import type { Query } from '../../http/dashboard/page.ts'
import { connectThread } from '../../lib/thread-calls.ts'
import type { Job, Queue } from '../../store/queue.ts'
import { type Jobs, openJobs } from './jobs.ts'
import { createLog } from './log.ts'

/** A thread that is this much nicer gets about a third of the time of one that it shares a core with. */
const NICER_BY = 5

/** What this thread may ask of the one that answers HTTP. */
export interface HttpThreadCalls extends Queue {
  refreshSecrets(): Promise<void>
}
export type JobsThreadCalls = typeof calls

// The other thread calls `open` first, and nothing else but `updateSecrets` until that has returned.
let jobs: Jobs
let secrets: ReturnType<typeof copyOfSecrets>
const runs = new Map<number, AbortController>()

const calls = {
  async open(config: Config, snapshot: SecretsSnapshot): Promise<void> {
    secrets = copyOfSecrets(config, snapshot, () => http.refreshSecrets())
    jobs = await openJobs({ config, secrets, queue: http, log: createLog(config, secrets) })
    lowerPriority()
  },
  ping: () => {},
  updateSecrets: (snapshot: SecretsSnapshot) => secrets.update(snapshot),

  async run(runId: number, job: Job): Promise<void> {
    const controller = new AbortController()
    runs.set(runId, controller)
    await jobs.run(job, controller.signal).finally(() => runs.delete(runId))
  },
  abort: (runId: number) => runs.get(runId)?.abort(),

  readPage: (query: Query) => jobs.reads.readPage(query),
  statusOf: (anyId: string) => jobs.reads.statusOf(anyId),
  isUrgent: (key: string) => jobs.reads.isUrgent(key),
  countUnconfirmed: () => jobs.reads.countUnconfirmed(),
  countWebhook: (status: number) => jobs.metrics.countWebhook(status),
  metricsPage: () => jobs.metrics.page(),
  startChores: () => jobs.startChores(),
  stopChores: () => jobs.stopChores(),
  warmUp: () => jobs.warmUp(),
  checkTables: () => jobs.checkTables(),
  sendAlert: (text: string) => jobs.sendAlert(text),
  reportVault: (problem: string | undefined) => jobs.reportVault(problem),
  close: () => jobs.close(),
}

/**
 * Lets webhooks go first when all cores are busy. On Linux a priority belongs to one thread, and passes to the threads
 * and processes that it starts. Elsewhere it belongs to the whole process.
 */
function lowerPriority(): void {
  if (process.platform === 'linux') setPriority(Math.min(getPriority() + NICER_BY, constants.priority.PRIORITY_LOW))
}

if (!parentPort) throw new Error('This file runs only as a thread of `serve`.')
const http: HttpThreadCalls = connectThread<HttpThreadCalls, JobsThreadCalls>(parentPort, calls)
