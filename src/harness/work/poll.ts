import { setTimeout as sleep } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import ms from 'ms'
import { Fault, UsageError } from '../../lib/errors.ts'
import { withRetries } from '../../lib/retry.ts'
import { type IssueHead, whyIgnored } from '../../triage/index.ts'
import { isFor } from './claims.ts'
import { issuesInProgress } from './progress.ts'
import { type Worked, workIssue } from './work-issue.ts'
import type { Worker } from './worker.ts'

const READY_TAG = 'triage: ready'
const POLL_MS = 5000
/** An issue that is done, another worker's or in trouble is tried again when it changes, or after this long. */
const REST_MS = 60_000
/** This many failures in a row with nothing changed mean that the fault is the agent's or the machine's. */
const MOST_IDLE_FAILURES = 2
const BACK_OFF_MS = { first: ms('5m'), most: ms('1h') }

/** `updated` is absent for an issue that the search did not find. */
type Candidate = Pick<IssueHead, 'id' | 'key'> & { updated?: number }

/** An issue with no priority comes after all that have one. */
const byUrgency = (a: IssueHead, b: IssueHead) =>
  (a.priorityRank ?? Number.MAX_SAFE_INTEGER) - (b.priorityRank ?? Number.MAX_SAFE_INTEGER) || a.created - b.created

/** The ready issues in the order of work, and then those with an unfinished run, which may need closing. */
async function findCandidates({ youtrack, settings, name, repository }: Worker): Promise<Candidate[]> {
  // The tag only narrows the search; the `ready` comment decides. YouTrack refuses a query with a tag it does not know.
  const tag = (await youtrack.tags.find(READY_TAG, settings.bot)) ? `tag: {${READY_TAG}} ` : ''
  const hits = await youtrack.search(`#Unresolved ${tag}sort by: created asc`)
  const ready = hits.filter((head) => !whyIgnored(head, settings) && isFor(name, head, settings)).sort(byUrgency)
  const others = issuesInProgress(repository, name).filter((id) => !ready.some((head) => head.id === id))
  return [...ready, ...others.map((id) => ({ id, key: id }))]
}

/** A fault in one issue does not hold up the rest. */
async function take(worker: Worker, { id, key }: Candidate): Promise<Worked> {
  const { name, settings } = worker
  try {
    return await workIssue(worker, id, {
      wants: ({ conversation, ready }) => isFor(name, conversation.issue, settings, ready.post.agent),
    })
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    return { end: 'blocked', report: `${key} is left for later. ${error.message}`, isIdleFailure: error.transient }
  }
}

interface Queue {
  isDue: (candidate: Candidate) => boolean
  onWorked: (candidate: Candidate, worked: Worked) => void
  /** The current count of failures in a row with nothing changed. */
  idleFailures: number
}

/** Works the due issues, `parallel` at a time, until none is left or too many have failed with nothing changed. */
async function drain(worker: Worker, queue: Queue): Promise<void> {
  const running = new Map<string, Promise<void>>()
  const errors: unknown[] = []
  let waiting: Candidate[] = []
  let isStale = true

  async function work(candidate: Candidate): Promise<void> {
    const worked = await take(worker, candidate)
    queue.onWorked(candidate, worked)
    if (worked.skipped) return
    // A more urgent issue may have become ready meanwhile.
    isStale = true
    if (worked.isIdleFailure) queue.idleFailures++
    else if (worked.end !== 'waiting') queue.idleFailures = 0
  }

  function hasRoom(): boolean {
    if (errors.length || queue.idleFailures >= MOST_IDLE_FAILURES) return false
    // After one such failure, a single issue shows whether the fault lasts.
    return running.size < (queue.idleFailures ? 1 : worker.agent.parallel)
  }

  for (;;) {
    if (isStale && hasRoom()) {
      isStale = false
      waiting = await withRetries(() => findCandidates(worker)).catch((error) => {
        // While issues are running, the next search follows anyway.
        if (running.size === 0 || !(error instanceof Fault)) errors.push(error)
        return []
      })
    }
    for (const candidate of waiting) {
      if (!hasRoom()) break
      if (running.has(candidate.id) || !queue.isDue(candidate)) continue
      const working = work(candidate).catch((error) => void errors.push(error))
      running.set(
        candidate.id,
        working.finally(() => running.delete(candidate.id)),
      )
    }
    if (running.size === 0 && !(isStale && hasRoom())) break
    if (running.size && (await Promise.race([...running.values(), sleep(POLL_MS, 'poll', { ref: false })])))
      isStale = true
  }
  if (errors.length) throw errors[0]
}

const BACKING_OFF = 'Two issues in a row failed with nothing changed, so the others are left untouched'

/** Works each ready issue until none is left. */
export async function workOnce(worker: Worker): Promise<Worked['end'][]> {
  const tried = new Set<string>()
  const ends: Worked['end'][] = []
  const queue: Queue = {
    idleFailures: 0,
    isDue: ({ id }) => !tried.has(id),
    onWorked({ id }, { end, report, skipped }) {
      tried.add(id)
      if (skipped) return
      worker.say(report)
      ends.push(end)
    },
  }
  await drain(worker, queue)
  worker.say(queue.idleFailures < MOST_IDLE_FAILURES ? `No ready issue is left for ${worker.name}.` : `${BACKING_OFF}.`)
  return ends
}

/** Works until the process is stopped. It waits out a tracker that is down, and an agent that keeps failing. */
export async function workForever(worker: Worker, wait: (ms: number) => Promise<unknown> = sleep): Promise<never> {
  const resting = new LRUCache<string, Candidate>({ max: 10_000, ttl: REST_MS })
  let backOffMs = BACK_OFF_MS.first
  const queue: Queue = {
    idleFailures: 0,
    isDue: ({ id, updated }) => !resting.has(id) || resting.get(id)?.updated !== updated,
    onWorked(candidate, { report, skipped }) {
      // Triage confirms a verdict by editing its comment, which need not show as a change to the issue.
      const isAboutToBeReady = skipped === 'not ready' && candidate.updated !== undefined
      resting.set(candidate.id, candidate, { ttl: isAboutToBeReady ? POLL_MS : REST_MS })
      if (!skipped) worker.say(report)
    },
  }
  for (;;) {
    await drain(worker, queue).catch((error) => {
      if (!(error instanceof Fault || error instanceof UsageError)) throw error
      worker.say(error.message)
    })
    if (queue.idleFailures === 0) backOffMs = BACK_OFF_MS.first
    if (queue.idleFailures < MOST_IDLE_FAILURES) {
      await wait(POLL_MS)
      continue
    }
    worker.say(`${BACKING_OFF} for ${ms(backOffMs, { long: true })}.`)
    await wait(backOffMs)
    backOffMs = Math.min(backOffMs * 2, BACK_OFF_MS.most)
    queue.idleFailures = MOST_IDLE_FAILURES - 1
  }
}
