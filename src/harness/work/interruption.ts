import { type Claim, endKey, isFor, openClaim } from '../../app/claims.ts'
import { type IssueState, readIssueStateOnce } from '../../app/issue-state.ts'
import { postOnce } from '../../app/post-once.ts'
import { Fault } from '../../lib/errors.ts'
import { hashOf, type Posted, postsOf } from '../../triage/index.ts'
import { reporterLanguageOf } from './job.ts'
import type { Progress } from './progress.ts'
import type { Worker } from './worker.ts'

/** With a slow read or two, the agent still ends within ten seconds. */
const WATCH_MS = 2500

const MESSAGES = {
  stop: 'Someone wrote "stop".',
  resolved: 'It was resolved.',
  withdrawn: 'It is no longer for this agent.',
  unclaimed: 'The issue or its claim was deleted.',
}

/** People have taken the issue from the agent, for now or for good. */
export class Interruption extends Error {
  readonly by: keyof typeof MESSAGES

  constructor(by: keyof typeof MESSAGES) {
    super(MESSAGES[by])
    this.by = by
  }
}

export function interruptionOf(worker: Worker, progress: Progress, { conversation, status }: IssueState) {
  const { issue } = conversation
  // `run` also takes an issue that is not assigned to its agent, so only a change counts.
  const isReassigned =
    hashOf(issue.assignees) !== hashOf(progress.assignees) && !isFor(worker.name, issue, worker.settings)
  if (openClaim(conversation)?.id !== progress.claim) return new Interruption('unclaimed')
  if (issue.resolved) return new Interruption('resolved')
  if (isReassigned || status === 'ignored') return new Interruption('withdrawn')
  return status === 'paused' ? new Interruption('stop') : undefined
}

/** Reads the issue every few seconds, and aborts the signal with an `Interruption` when there is one. */
export function watchIssue(worker: Worker, progress: Progress): { signal: AbortSignal; stop: () => void } {
  const controller = new AbortController()
  async function read(): Promise<void> {
    const interruption = await readIssueStateOnce(worker, progress.issue).then(
      (state) => interruptionOf(worker, progress, state),
      // A tracker that is down ends no run.
      (error) => (error instanceof Fault && error.status === 404 ? new Interruption('unclaimed') : undefined),
    )
    if (interruption) controller.abort(interruption)
  }
  const timer = setInterval(read, WATCH_MS)
  return { signal: controller.signal, stop: () => clearInterval(timer) }
}

/** Says on the issue that the agent has stopped. Only a withdrawal ends the claim; after the others, the run may go on. */
export async function reportInterruption(
  worker: Worker,
  { post }: Posted<Claim>,
  state: IssueState,
  { by }: Interruption,
): Promise<void> {
  const { conversation } = state
  // A comment in a helpdesk project is mailed to a customer.
  if (by === 'unclaimed' || conversation.issue.project.helpdesk) return
  const earlier = postsOf(conversation, 'notice').filter((notice) => notice.post.about === 'interrupted')
  await postOnce(worker, conversation.issue.id, {
    kind: 'notice',
    about: 'interrupted',
    key: by === 'withdrawn' ? endKey(post.run) : `interrupted:${post.run}:${earlier.length + 1}`,
    language: reporterLanguageOf(state),
    agent: post.agent,
    branch: post.branch,
    by,
  })
}
