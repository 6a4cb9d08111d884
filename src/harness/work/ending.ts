import { type Ending, endingsOf, endKey, openClaim } from '../../app/claims.ts'
import type { IssueState, ReadyIssueState } from '../../app/issue-state.ts'
import { moveToState } from '../../app/move-state.ts'
import { postOnce } from '../../app/post-once.ts'
import { Fault } from '../../lib/errors.ts'
import { type Issue, postsOf, runIdOf, sameLogin } from '../../triage/index.ts'
import { checkLines } from '../run/report.ts'
import { slugIn } from './branch.ts'
import { removeUnlessDirty } from './issue-worktree.ts'
import { type ClaimedIssue, issueOf, reporterLanguageOf, save } from './job.ts'
import { forgetProgress, type Progress, saveProgress } from './progress.ts'
import type { Worker } from './worker.ts'

type Stopped = Extract<Ending, { about: 'stopped' }>

/** The last person who wrote between finished work and the `ready` comment that asks for more. */
function whoAskedForChange({ conversation, ready }: ReadyIssueState): string | undefined {
  const finished = postsOf(conversation, 'notice').findLast(({ post }) => post.about === 'finished')
  if (!finished) return undefined
  const asked = conversation.remarks.findLast(({ created }) => created > finished.created && created <= ready.created)
  const { reporter } = conversation.team
  return asked?.author && !sameLogin(asked.author, reporter?.login ?? null) ? asked.author : undefined
}

function frameOf({ claim: { post }, state, progress }: ClaimedIssue) {
  return {
    kind: 'notice',
    key: endKey(post.run),
    language: reporterLanguageOf(state),
    agent: post.agent,
    branch: post.branch,
    reporter: state.conversation.team.reporter?.login ?? null,
    askedBy: whoAskedForChange(state),
    verdict: runIdOf(state.ready),
    failedBefore: progress.failedBefore?.map(({ command }) => command),
  } as const
}

export function finishedNotice(claimed: ClaimedIssue, printedUrl: string | undefined): Ending {
  const { checks = [], report } = claimed.progress.verified ?? {}
  // A second push updates the pull request, and often prints no address.
  const earlier = endingsOf(claimed.state.conversation).findLast((ending) => ending.about === 'finished')
  const url = printedUrl ?? earlier?.delivery?.url ?? null
  const delivery = claimed.worker.agent.deliver.length ? { url } : undefined
  return { ...frameOf(claimed), about: 'finished', checks, report, delivery }
}

export const stoppedNotice = (claimed: ClaimedIssue, why: Pick<Stopped, 'blocker' | 'reason'>): Ending => ({
  ...frameOf(claimed),
  about: 'stopped',
  ...why,
})

/** Moves the issue to the "working" state, once for each `ready` comment, so that a person can move it back. */
export async function moveIssue(claimed: ClaimedIssue): Promise<void> {
  const { id } = claimed.state.ready
  if (claimed.progress.movedFor === id) return
  await move(claimed.worker, issueOf(claimed), 'working')
  save(claimed, { movedFor: id })
}

/** A state that the project does not allow is no reason to hold up the work. */
async function move(worker: Worker, issue: Issue, state: 'working' | 'review'): Promise<void> {
  try {
    await moveToState(worker, issue, state)
  } catch (error) {
    if (!(error instanceof Fault) || error.transient) throw error
    worker.say(`${issue.key}: its state was not moved. ${error.message}`)
  }
}

/** Posts the closing comment and tidies up. After a kill, it is called again and does what is left. */
export async function closeRun(worker: Worker, progress: Progress, ending: Ending, { conversation }: IssueState) {
  const { issue } = conversation
  const isFinished = ending.about === 'finished'
  // With the claim deleted, the run's number may be another worker's by now.
  if (openClaim(conversation)?.id === progress.claim) await postOnce(worker, issue.id, ending)
  if (!progress.isClosed) {
    if (isFinished) await move(worker, issue, 'review')
    saveProgress(worker.repository, progress, { isClosed: true })
  }
  // Git lets one worktree hold a branch, and a person needs this one to resolve a conflict.
  if (isFinished || ending.reason?.cause === 'conflict') await removeUnlessDirty(worker, slugIn(ending.branch))
  if (isFinished) forgetProgress(worker.repository, issue.id)
}

/** How a run ended, for the worker's log. */
export function describeEnding(key: string, ending: Ending): string {
  if (ending.about === 'stopped') return `${key} failed on ${ending.branch}. ${ending.blocker}`
  const { checks, report, delivery } = ending
  const doubts = [
    ...(report?.requirements.filter(({ doubt }) => doubt).map(({ text }) => text) ?? []),
    ...(report?.testsWithLostLines.items.map((path) => `${path} lost lines`) ?? []),
    ...(report?.unreviewed.items.map((path) => `${path} was too large to review`) ?? []),
  ]
  return [
    `${key} is ${checks.length ? 'done and verified' : 'done, but unverified,'} on ${ending.branch}.`,
    ...checkLines(checks.map((command) => ({ command, passed: true }))),
    ...doubts.map((text) => `  not confirmed: ${text}`),
    ...[report?.summary, ...(report?.agentSays.items ?? []), delivery?.url].filter(Boolean),
  ].join('\n')
}
