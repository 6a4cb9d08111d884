import { type Claim, claimKey, endKey, nextRun, openClaim } from '../../app/claims.ts'
import { type ReadyIssueState, readIssueState } from '../../app/issue-state.ts'
import { postOnce } from '../../app/post-once.ts'
import { withRetries } from '../../lib/retry.ts'
import type { Conversation, Posted } from '../../triage/index.ts'
import { branchOf } from './branch.ts'
import { readWorkerFile } from './checkout-id.ts'
import { reporterLanguageOf } from './job.ts'
import { type Progress, readProgress, saveProgress } from './progress.ts'
import type { Worker } from './worker.ts'

export const workerIdOf = ({ checkoutId, name }: Worker): string => `${checkoutId}:${name}`

/** Returns the claim, unless a rival's came first. Both post and then read, so the later one always sees the earlier. */
export async function postClaim(worker: Worker, state: ReadyIssueState, slug: string) {
  const { id } = state.conversation.issue
  const run = nextRun(state.conversation)
  const own = { run, worker: workerIdOf(worker), agent: worker.name, branch: branchOf(slug) }
  const language = reporterLanguageOf(state)
  await postOnce(worker, id, { kind: 'notice', about: 'claimed', key: claimKey(run), language, ...own })

  const after = (await readIssueState(worker, id)).conversation
  for (const copy of after.copies) {
    if ('worker' in copy.post && copy.post.worker === own.worker)
      await withRetries(() => worker.youtrack.deleteComment(id, copy.id))
  }
  const winner = openClaim(after)
  return winner?.post.worker === own.worker ? winner : undefined
}

/** The progress of a claim that this worker holds. A run that follows a blocked one takes over its plan. */
export function progressFor(worker: Worker, claim: Posted<Claim>, conversation: Conversation): Progress {
  const { repository } = worker
  const { id, assignees } = conversation.issue
  const earlier = readProgress(repository, id)
  if (earlier?.claim === claim.id) return earlier

  const { planned, endings } = readWorkerFile(repository)
  const progress: Progress = {
    issue: id,
    claim: claim.id,
    agent: worker.name,
    assignees,
    isRetry: false,
    plan: planned.includes(claim.id) ? 'made' : 'wanted',
    warnings: [],
    ending: endings[claim.id],
    isClosed: false,
  }
  const isRetry = earlier && earlier.ending?.about !== 'finished'
  saveProgress(repository, progress, isRetry ? takenOver(earlier, claim, conversation) : {})
  return progress
}

function takenOver(earlier: Progress, claim: Posted<Claim>, { posted, remarks }: Conversation): Partial<Progress> {
  const { plan, approval, failedBefore, workedTo, warnings, restricted, ending } = earlier
  // People cannot edit the plan from the tracker. If its scope was too narrow, their reply must lead to a new one.
  const endedAt = posted.get(endKey(claim.post.run - 1))?.created ?? claim.created
  const wasOutOfScope = ending?.about === 'stopped' && ending.reason?.cause === 'scope'
  const needsNewPlan = wasOutOfScope && remarks.some(({ updated }) => updated > endedAt)
  const kept = { approval, failedBefore, workedTo, warnings, restricted }
  return { ...kept, isRetry: true, plan: needsNewPlan ? 'to replace' : plan }
}
