import { join } from 'node:path'
import { type Claim, claimsOf, type Ending, endingFor, openClaim } from '../../app/claims.ts'
import { type IssueState, isReady, type ReadyIssueState, readIssueState } from '../../app/issue-state.ts'
import { fetchBase } from '../../git/fetch-base.ts'
import { Fault } from '../../lib/errors.ts'
import { tryLock } from '../../lib/file-lock.ts'
import { withRetries } from '../../lib/retry.ts'
import type { Posted } from '../../triage/index.ts'
import type { Outcome } from '../run/run.ts'
import { branchOf, slugIn } from './branch.ts'
import { carryOut } from './carry-out.ts'
import { closeRun, describeEnding } from './ending.ts'
import { Interruption, interruptionOf, reportInterruption } from './interruption.ts'
import { slugOf } from './issue-plan.ts'
import { findWorktree, removeUnlessDirty } from './issue-worktree.ts'
import { forgetProgress, readProgress, saveProgress } from './progress.ts'
import { postClaim, progressFor, workerIdOf } from './take-claim.ts'
import type { Worker } from './worker.ts'

const DATABASE_ID = /^\d+-\d+$/

export interface WorkOptions {
  /** Do one task and stop. */
  step?: boolean | undefined
  /** Whether to claim an issue that nobody holds. By default, any. */
  wants?: (state: ReadyIssueState) => boolean
}

export interface Worked {
  end: Outcome['end']
  /** What happened, for a person. */
  report: string
  /** Why the issue was left alone, if it was. */
  skipped?: 'not ready' | 'not ours' | 'ended'
  /**
   * `idle`: the run failed with nothing changed, for a cause that the next issue is likely to meet too. `outage`: a fault
   * left the run for later. `not started`: a fault came before the claim.
   */
  failure?: 'idle' | 'outage' | 'not started' | undefined
}

const notOurs = (key: string): Worked => ({
  end: 'waiting',
  skipped: 'not ours',
  report: `${key} belongs to another worker.`,
})

const ended = (key: string, ending: Ending): Worked => ({
  end: ending.about === 'finished' ? 'done' : 'blocked',
  report: describeEnding(key, ending),
})

/** Claims a ready issue, carries it out in a worktree of its own, and tells the reporter how that went. */
export async function workIssue(worker: Worker, given: string, options: WorkOptions = {}): Promise<Worked> {
  const id = DATABASE_ID.test(given) ? given : ((await withRetries(() => worker.youtrack.databaseId(given))) ?? given)
  const release = tryLock(join(worker.repository.privateDir, 'locks', encodeURIComponent(id)))
  if (!release) return notOurs(given)
  try {
    const state = await readIssueState(worker, id)
    return (await finishEarlierRun(worker, state)) ?? (await startOrResume(worker, state, options))
  } catch (error) {
    if (error instanceof Fault && error.blame === 'issue' && error.status === 404) forgetProgress(worker.repository, id)
    throw error
  } finally {
    release()
  }
}

/** An issue keeps its branch when it moves to another project. */
function slugFor({ conversation }: IssueState): string {
  const claim = claimsOf(conversation).at(-1)
  return claim ? slugIn(claim.post.branch) : slugOf(conversation.issue)
}

/** Does what a kill or an outage left undone, and lets go of an issue that people took away between two tasks. */
async function finishEarlierRun(worker: Worker, state: IssueState): Promise<Worked | undefined> {
  const { conversation } = state
  const { id, key, resolved } = conversation.issue
  const claim = openClaim(conversation)
  const held = claim?.post.worker === workerIdOf(worker) ? claim : undefined
  const progress = held ? progressFor(worker, held, conversation) : readProgress(worker.repository, id)
  if (progress?.agent !== worker.name) return undefined

  const { ending } = progress
  if (ending?.about === 'finished' || (ending?.about === 'stopped' && !progress.isClosed)) {
    await closeRun(worker, progress, ending, state)
    return held && ended(key, ending)
  }
  const interruption = held && interruptionOf(worker, progress, state)
  if (held && interruption?.by === 'withdrawn') return setAside(worker, held, state, interruption)
  if (resolved) {
    await removeUnlessDirty(worker, slugFor(state))
    forgetProgress(worker.repository, id)
  }
  return undefined
}

async function startOrResume(worker: Worker, state: IssueState, { step = false, wants }: WorkOptions): Promise<Worked> {
  const { key } = state.conversation.issue
  if (!isReady(state)) return { end: 'waiting', skipped: 'not ready', report: `${key} is not ready. ${state.reason}` }
  const held = openClaim(state.conversation)
  if (held ? held.post.worker !== workerIdOf(worker) : wants?.(state) === false) return notOurs(key)
  const earlier = held ? undefined : endingFor(state)
  if (earlier) {
    const { end, report } = ended(key, earlier)
    const again = `It has had its run; to repeat it, write @${worker.settings.bot} recheck on the issue.`
    return { end, skipped: 'ended', report: `${report}\n${again}` }
  }

  // Whatever would stop the work on any issue is found before this one is promised to anyone.
  worker.model.requireKey()
  await worker.model.warmUp()
  const slug = slugFor(state)
  const branch = branchOf(slug)
  const { own, other } = await findWorktree(worker, slug)
  if (other) {
    const report = `${key} waits, since its branch ${branch} is checked out in ${other}. Switch to another branch there.`
    return { end: 'waiting', report }
  }
  const env = await worker.trustedEnv(worker.repository)
  const fetched = await fetchBase(worker.repository, { base: worker.agent.base, branch }, env)
  const claim = held ?? (await postClaim(worker, state, slug))
  if (!claim) return notOurs(key)

  const progress = progressFor(worker, claim, state.conversation)
  try {
    const result = await carryOut({ worker, claim, slug, fetched, worktreePath: own, progress, state }, step)
    if ('report' in result) return result
    saveProgress(worker.repository, progress, { ending: result.ending })
    await closeRun(worker, progress, result.ending, await readIssueState(worker, progress.issue))
    return { ...ended(key, result.ending), failure: result.isIdleFailure ? 'idle' : undefined }
  } catch (error) {
    if (error instanceof Interruption) return setAside(worker, claim, state, error)
    throw error
  }
}

async function setAside(worker: Worker, claim: Posted<Claim>, state: IssueState, why: Interruption): Promise<Worked> {
  await reportInterruption(worker, claim, state, why)
  return { end: 'waiting', report: `${state.conversation.issue.key} is set aside. ${why.message}` }
}
