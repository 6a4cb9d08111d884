import { setTimeout as sleep } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { Fault } from '../lib/errors.ts'
import type { Job } from './queue.ts'

const LONGEST_RETRY_DELAY_MS = 300_000
const BACKLOG_TTL_MS = 250

/** How long a job waits after a throw, given how many came before it. */
export const retryDelayMs = (earlierFailures: number): number =>
  Math.min(1000 * 2 ** earlierFailures, LONGEST_RETRY_DELAY_MS)

/** A clock that was ahead leaves `askedAt` in the future, and the handler would wait for that time to come. */
export const askedByNow = (job: Job): Job => ({ ...job, askedAt: Math.min(job.askedAt, Date.now()) })

/** Shares one count among the webhooks of a burst. */
export function cachedBacklog(count: () => Promise<number>): () => Promise<number> {
  const cache = new LRUCache<string, number>({ max: 1, ttl: BACKLOG_TTL_MS, fetchMethod: count })
  return () => cache.forceFetch('backlog')
}

/** Waits for `work` to settle, but no longer than `limitMs`. */
export async function waitAtMost(limitMs: number, work: Promise<unknown>[]): Promise<void> {
  const timer = new AbortController()
  await Promise.race([Promise.allSettled(work), sleep(limitMs, undefined, { signal: timer.signal })])
  timer.abort()
}

export const stoppedFault = (): Fault => new Fault('database', 'The queue has stopped.', { transient: true })
