import { mkdirSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { changedFiles, patchesOf } from '../../git/diff.ts'
import { updateLog } from '../plan/execution-log.ts'
import { isWithin, PLANS, type Plan, type PlanFolder } from '../plan/folder.ts'
import type { Task } from '../plan/task-file.ts'
import { failedOf } from '../run/checks.ts'
import { type Problems, summaryOf } from '../run/problems.ts'
import { checkCleanCheckout } from './clean-checkout.ts'
import { sortChanges, subjectOf, writeWork } from './commit-work.ts'
import { baseCommitOf, type IssueJob, save } from './job.ts'
import { requirementsHash } from './requirements.ts'
import { requireNothingRestricted } from './restricted-text.ts'
import { reviewChange } from './review.ts'
import { reportOn } from './work-report.ts'

/**
 * Makes the branch's last commit and verifies it. The branch moves to that commit only if nothing is wrong, so what is
 * delivered is exactly what was checked, and no branch holds a plan that says "verified" in error.
 */
export async function verifyWork(job: IssueJob, plan: Plan, lastTask: Task): Promise<Problems | undefined> {
  const { folder } = job.run
  updateLog(folder, plan, job.run.verifyOf(plan).length ? 'verified' : 'unverified')
  folder.complete()
  try {
    return await verifyChanges(job, plan, lastTask, true)
  } finally {
    if (!job.progress.verified) reopenPlan(folder)
  }
}

/** Moves a plan back from `completed/`. */
export function reopenPlan(folder: PlanFolder): void {
  if (!folder.isCompleted()) return
  const active = join(folder.root, folder.active)
  mkdirSync(dirname(active), { recursive: true })
  renameSync(folder.path(), active)
  updateLog(folder, folder.read(), 'running')
}

const isWork = ({ path }: { path: string }) => !isWithin(PLANS, path)

async function verifyChanges(
  job: IssueJob,
  plan: Plan,
  lastTask: Task,
  takesRewrites: boolean,
): Promise<Problems | undefined> {
  const { repository, say } = job.run
  const changes = await sortChanges(job, plan, await repository.status())
  if (summaryOf(changes.problems)) return changes.problems
  const commit = await writeWork(job, changes, subjectOf(job, lastTask))
  const base = await baseCommitOf(job)
  const changed = await changedFiles(repository, base, commit)
  const files = changed.filter(isWork)
  if (files.length === 0) return { isEmpty: true }

  say('Checking a clean checkout.')
  const wanted = { commit, commands: job.run.verifyOf(plan), changed: files.map(({ path }) => path), takesRewrites }
  const { checks, isRewritten } = await checkCleanCheckout(job, wanted)
  if (failedOf(checks).length) return { checks, isCleanCheckout: true }
  // Only once, since a check that stamps a file with the time rewrites it at every run.
  if (isRewritten) return verifyChanges(job, plan, lastTask, false)

  await requireNothingRestricted(job)
  say('Reviewing the change against the issue.')
  const passed = checks.map(({ command }) => command)
  const review = await reviewChange(job, (await patchesOf(repository, base, commit, changed)).filter(isWork), passed)
  const unmet = review.findings.filter(({ verdict }) => verdict === 'unmet')
  if (unmet.length) return { unmet: unmet.map(({ text, why = '' }) => ({ text, why })) }

  const report = await reportOn(job, plan, { base, commit, files, review })
  await repository.moveHead(commit)
  save(job, { verified: { workedTo: requirementsHash(job.state), checks: passed, report } })
  return undefined
}
