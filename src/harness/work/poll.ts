import { setTimeout as sleep } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { Fault, UsageError } from '../../lib/errors.ts'
import { withRetries } from '../../lib/retry.ts'
import type { IssueHead } from '../../triage/index.ts'
import { whyIgnored } from '../../triage/index.ts'
import { isFor } from './claims.ts'
import { type Worked, workIssue } from './work-issue.ts'
import type { Worker } from './worker.ts'

const READY_TAG = 'triage: ready'
const POLL_MS = 5000
/** An issue that is done, another worker's or in trouble is tried again when it changes, or after this long. */
const RESTING = { max: 10_000, ttl: 60_000 }

/** The tag only narrows the search; the `ready` comment decides. YouTrack refuses a query with a tag it does not know. */
async function candidates({ youtrack, settings, name }: Worker): Promise<IssueHead[]> {
  const tag = (await youtrack.tags.find(READY_TAG, settings.bot)) ? `tag: {${READY_TAG}} ` : ''
  const hits = await youtrack.search(`#Unresolved ${tag}sort by: created asc`)
  return hits.filter((head) => !whyIgnored(head, settings) && isFor(name, head, settings))
}

function take(worker: Worker, { id }: IssueHead): Promise<Worked> {
  const { name, settings } = worker
  return workIssue(worker, id, {
    wants: ({ conversation, ready }) => isFor(name, conversation.issue, settings, ready.post.agent),
  })
}

/** Works each ready issue, the oldest first, until none is left. A fault in one does not hold up the rest. */
export async function workOnce(worker: Worker): Promise<Worked['end'][]> {
  const ends = new Map<string, Worked['end']>()
  for (let before = -1; before < ends.size; ) {
    before = ends.size
    for (const head of await withRetries(() => candidates(worker))) {
      if (ends.has(head.id)) continue
      const { end, report, skipped } = await take(worker, head).catch((error): Worked => {
        if (!(error instanceof Fault)) throw error
        return { end: 'blocked', report: `${head.key}: ${error.message}` }
      })
      if (skipped) continue
      worker.say(report)
      ends.set(head.id, end)
    }
  }
  return [...ends.values()]
}

/** Works until the process is stopped. It waits out a tracker that is down, and a checkout that a person must tidy. */
export async function workForever(worker: Worker): Promise<never> {
  const resting = new LRUCache<string, number>(RESTING)
  function tell(error: unknown): undefined {
    if (!(error instanceof Fault || error instanceof UsageError)) throw error
    worker.say(error.message)
  }
  for (;;) {
    for (const head of (await candidates(worker).catch(tell)) ?? []) {
      if (resting.get(head.id) === head.updated) continue
      const worked = await take(worker, head).catch(tell)
      if (worked && !worked.skipped) worker.say(worked.report)
      else if (worked?.skipped !== 'not ready') resting.set(head.id, head.updated)
    }
    await sleep(POLL_MS)
  }
}
