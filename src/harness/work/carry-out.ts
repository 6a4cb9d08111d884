import type { Ending } from '../../app/claims.ts'
import { readIssueStateOnce } from '../../app/issue-state.ts'
import { Fault, messageOf, UsageError } from '../../lib/errors.ts'
import { maskSecrets } from '../../lib/secret-scan.ts'
import { withoutIssueText } from '../../triage/index.ts'
import { isWithin, PLANS, planFolder } from '../plan/folder.ts'
import { restorePlans } from '../run/checks-in-tree.ts'
import type { Executor } from '../run/executor.ts'
import { openRun } from '../run/run.ts'
import { withoutSecrets } from '../run/secrets.ts'
import { recoverPlan } from '../run/task.ts'
import { advance, type SetAside } from './advance.ts'
import { Blocker } from './blocker.ts'
import { commitWork, keepingBranch, restoreBranch } from './commit-work.ts'
import { finishedNotice, stoppedNotice } from './ending.ts'
import { Interruption, watchIssue } from './interruption.ts'
import { mergeNewCommits, openWorktree } from './issue-worktree.ts'
import { type ClaimedIssue, type IssueJob, issueOf, save } from './job.ts'
import { publicText } from './public-text.ts'
import { removeRestrictedText } from './restricted-text.ts'
import { warningsIn } from './work-report.ts'

/** Failures of these kinds, with nothing changed, are likely to meet the next issue too. */
const GENERAL_CAUSES = ['agent', 'empty', 'setup', 'error']

export interface Ended {
  ending: Ending
  /** It failed with nothing changed, for a cause that is not particular to this issue. */
  isIdleFailure: boolean
}

/** Works a claimed issue in its worktree. An `Interruption` and an outage are thrown, and leave the claim as it is. */
export async function carryOut(claimed: ClaimedIssue, step: boolean): Promise<Ended | SetAside> {
  const watcher = watchIssue(claimed.worker, claimed.progress)
  let job: IssueJob | undefined
  try {
    const opened = await openJob(claimed, watcher.signal)
    job = opened
    restorePlans(job.run.repository)
    await restoreBranch(job.run)
    recoverPlan(job.run)
    await mergeNewCommits(job)
    const result = await job.run.tree.whileAlive(() => advance(opened, step))
    if (result.end !== 'done') return result
    return forReaders(job, { ending: finishedNotice(job, result.url), isIdleFailure: false })
  } catch (error) {
    watcher.signal.throwIfAborted()
    if (error instanceof Interruption || isOutage(error)) throw error
    const result = await stopped(claimed, job, error)
    if (job && (await removeNewlyRestricted(job))) return withoutQuotes(result)
    return forReaders(job ?? claimed, result)
  } finally {
    watcher.stop()
    if (job) await commitUnfinished(job)
  }
}

const withoutQuotes = (ended: Ended): Ended => ({ ...ended, ending: withoutIssueText(ended.ending) as Ending })

/** The closing comment repeats the `ready` comment's lines, and must not show them to more people than that one does. */
const forReaders = ({ state }: ClaimedIssue, ended: Ended): Ended =>
  state.ready.restricted ? withoutQuotes(ended) : ended

/** Returns whether the plan was removed. If the issue cannot be read now, the next start does this before any push. */
async function removeNewlyRestricted(job: IssueJob): Promise<boolean> {
  try {
    const { conversation } = await readIssueStateOnce(job.worker, job.progress.issue)
    job.state = { ...job.state, conversation }
    return await removeRestrictedText(job, conversation)
  } catch (error) {
    if (error instanceof Fault || error instanceof UsageError) return false
    throw error
  }
}

const isOutage = (error: unknown) =>
  error instanceof Fault && (error.transient || error.blame === 'youtrack' || error.status === 404)

async function openJob(claimed: ClaimedIssue, signal: AbortSignal): Promise<IssueJob> {
  const { worker, slug, progress } = claimed
  const { key, summary } = issueOf(claimed)
  const worktree = await openWorktree(claimed)
  const say = (line: string) => worker.say(worker.agent.parallel > 1 ? `${key} ${line}` : line)
  const run = openRun({ ...worker, say }, worktree, planFolder(worktree.root, slug), signal)
  worker.say(run.redact(`${key}: ${summary}\nOn ${claimed.claim.post.branch}, in ${worktree.root}`))

  const execute: Executor = async (assignment) => {
    const attempt = await keepingBranch(run, () => run.execute(assignment))
    const warnings = warningsIn(await withoutSecrets(attempt.output, run.redact))
    if (warnings.length) save(claimed, { warnings: [...new Set([...progress.warnings, ...warnings])] })
    return attempt
  }
  return { ...claimed, run: { ...run, execute } }
}

async function stopped(claimed: ClaimedIssue, job: IssueJob | undefined, error: unknown): Promise<Ended> {
  const { worker } = claimed
  const isExpected = error instanceof Blocker || error instanceof Fault || error instanceof UsageError
  if (!isExpected && error instanceof Error) worker.say(error.stack ?? error.message)
  const { message, reason } =
    error instanceof Blocker ? error : new Blocker('error', messageOf(error), { quotes: [messageOf(error)] })

  const changed = job ? await changedInThisRun(job).catch(() => []) : []
  const forIssue = (text: string) => (job ? publicText(job, text, changed) : maskSecrets(worker.redact(text)))
  const names = { ...reason.names, items: await Promise.all(reason.names.items.map(forIssue)) }
  const quotes = await Promise.all(reason.quotes.map(forIssue))
  const why = { blocker: await forIssue(message), reason: { ...reason, names, quotes } }
  const isIdleFailure = GENERAL_CAUSES.includes(reason.cause) && changed.length === 0
  return { ending: stoppedNotice(job ?? claimed, why), isIdleFailure }
}

async function changedInThisRun({ run: { repository, tree }, progress }: IssueJob): Promise<string[]> {
  const committed = progress.start ? await repository.changedBetween(progress.start, 'HEAD') : []
  return [...committed.filter((path) => !isWithin(PLANS, path)), ...tree.uncommitted(await repository.status())]
}

/** Comments point to the branch, so it gets the work so far. What may not be committed stays in the worktree. */
async function commitUnfinished(job: IssueJob): Promise<void> {
  const { folder, say } = job.run
  if (!folder.isActive() || !job.progress.start) return
  await removeNewlyRestricted(job)
  if (!folder.isActive()) return
  try {
    await commitWork(job, folder.read(), `${issueOf(job).key}: unfinished work`)
  } catch (error) {
    if (!(error instanceof UsageError)) throw error
    say(`The work so far stays uncommitted in ${folder.root}. ${error.message}`)
  }
}
