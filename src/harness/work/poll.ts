import { setTimeout as sleep } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import ms from 'ms'
import { isFor } from '../../app/claims.ts'
import { searchReadyIssues } from '../../app/ready-issues.ts'
import { Fault, UsageError } from '../../lib/errors.ts'
import { withRetries } from '../../lib/retry.ts'
import type { IssueHead } from '../../triage/index.ts'
import { BackOff } from './back-off.ts'
import { issuesInProgress, readProgress } from './progress.ts'
import { type Worked, workIssue } from './work-issue.ts'
import type { Worker } from './worker.ts'

const POLL_MS = 5000
/** An issue that is done, waits for people or is another worker's is read again when it changes, or after this long. */
const REST_MS = 60_000
const REST_AFTER_FAULT_MS = 15_000

/** `updated` is absent for an issue that the search did not find. */
type Candidate = Pick<IssueHead, 'id' | 'key'> & { updated?: number }

/** The ready issues in the order of work, and then those with an unfinished run, which may need closing. */
async function findCandidates(worker: Worker): Promise<Candidate[]> {
  const { settings, name, repository } = worker
  const ready = (await searchReadyIssues(worker)).filter((head) => isFor(name, head, settings))
  const others = issuesInProgress(repository, name).filter((id) => !ready.some((head) => head.id === id))
  return [...ready, ...others.map((id) => ({ id, key: id }))]
}

/** A fault in one issue does not hold up the rest. */
async function take(worker: Worker, { id, key }: Candidate, backOff: BackOff): Promise<Worked> {
  const { name, settings } = worker
  try {
    return await workIssue(worker, id, {
      wants: ({ conversation, ready }) =>
        backOff.mayClaim() && isFor(name, conversation.issue, settings, ready.post.agent),
    })
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    const failure = readProgress(worker.repository, id) ? 'outage' : 'not started'
    return { end: 'blocked', report: `${key} is left for later. ${error.message}`, failure }
  }
}

interface Queue {
  isDue: (candidate: Candidate) => boolean
  onWorked: (candidate: Candidate, worked: Worked) => void
  backOff: BackOff
}

/** Works the due issues, `parallel` at a time, until none is left or too many have failed with nothing changed. */
async function drain(worker: Worker, queue: Queue): Promise<void> {
  const running = new Map<string, Promise<void>>()
  const errors: unknown[] = []
  let waiting: Candidate[] = []
  let isStale = true

  async function work(candidate: Candidate): Promise<void> {
    const worked = await take(worker, candidate, queue.backOff)
    queue.onWorked(candidate, worked)
    if (worked.skipped) return
    // A more urgent issue may have become ready meanwhile.
    isStale = true
    queue.backOff.note(worked)
  }

  const hasRoom = () => errors.length === 0 && running.size < queue.backOff.slots(worker.agent.parallel)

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
  const backOff = new BackOff()
  await drain(worker, {
    backOff,
    isDue: ({ id }) => !tried.has(id),
    onWorked({ id }, { end, report, skipped }) {
      tried.add(id)
      if (skipped) return
      worker.say(report)
      ends.push(end)
    },
  })
  if (backOff.mustPause) worker.say(`${BACKING_OFF}.`)
  else if (backOff.mayClaim()) worker.say(`No ready issue is left for ${worker.name}.`)
  return ends
}

function restAfter({ skipped, failure }: Worked, { updated }: Candidate): number {
  // Triage confirms a verdict by editing its comment, which need not show as a change to the issue.
  if (skipped === 'not ready' && updated !== undefined) return POLL_MS
  return failure ? REST_AFTER_FAULT_MS : REST_MS
}

/** Works until the process is stopped. It waits out a tracker that is down, and an agent that keeps failing. */
export async function workForever(worker: Worker, wait: (ms: number) => Promise<unknown> = sleep): Promise<never> {
  const resting = new LRUCache<string, Candidate>({ max: 10_000, ttl: REST_MS })
  const queue: Queue = {
    backOff: new BackOff(),
    isDue: ({ id, updated }) => !resting.has(id) || resting.get(id)?.updated !== updated,
    onWorked(candidate, worked) {
      resting.set(candidate.id, candidate, { ttl: restAfter(worked, candidate) })
      if (!worked.skipped) worker.say(worked.report)
    },
  }
  for (;;) {
    let waitMs = POLL_MS
    try {
      await drain(worker, queue)
    } catch (error) {
      if (!(error instanceof Fault || error instanceof UsageError)) throw error
      worker.say(error.message)
      waitMs = error instanceof Fault ? REST_AFTER_FAULT_MS : REST_MS
    }
    if (queue.backOff.mustPause) {
      waitMs = queue.backOff.startPause()
      worker.say(`${BACKING_OFF} for ${ms(waitMs, { long: true })}.`)
    }
    await wait(waitMs)
  }
}
