import { setTimeout as sleep } from 'node:timers/promises'
import pRetry from 'p-retry'
import { Fault } from './errors.ts'

const RETRIES = { retries: 3, minTimeout: 500, factor: 3, randomize: true }
/** A longer `Retry-After` is better spent away from the terminal: the command resumes when it is run again. */
const LONGEST_WAIT_MS = 120_000

/** A command has no queue to retry it, so it waits out a transient fault itself. */
export function withRetries<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  async function shouldRetry({ error }: { error: Error }): Promise<boolean> {
    if (!(error instanceof Fault) || !error.transient || (error.retryAfterMs ?? 0) > LONGEST_WAIT_MS) return false
    await sleep(error.retryAfterMs, undefined, { signal })
    return true
  }
  return pRetry(attempt, { ...RETRIES, shouldRetry, signal })
}
