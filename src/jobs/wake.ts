import pMap from 'p-map'
import type { JobCause } from '../store/queue.ts'
import type { Store } from '../store/store.ts'

const AT_ONCE = 50
/** A job that was asked for this long ago has no burst of edits to wait out. */
const LONG_AGO = 0

/** Has each issue looked at now. */
export async function wake({ queue }: Store, issues: { id: string }[], cause: JobCause = 'resume'): Promise<void> {
  async function wakeOne({ id }: { id: string }): Promise<void> {
    // A new job replaces the one that waits, and a webhook's job knows when the change came.
    const webhook = (await queue.jobsOf(id)).findLast((job) => job.cause === 'webhook')
    await queue.push(webhook ?? { key: id, cause, askedAt: LONG_AGO })
  }
  await pMap(issues, wakeOne, { concurrency: AT_ONCE })
}

/** The same, whatever wait the last fault set. That is stored with the issue, since its job may be replaced. */
export async function retryNow(store: Store, issues: { id: string }[]): Promise<void> {
  for (const { id } of issues) await store.issues.endBackOff(id)
  await wake(store, issues)
}
