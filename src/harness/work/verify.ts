import { mkdirSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { changedFiles, patchesOf } from '../../git/diff.ts'
import { addWorktree, updateSubmodules } from '../../git/worktree.ts'
import { UsageError } from '../../lib/errors.ts'
import { updateLog } from '../plan/execution-log.ts'
import { isWithin, PLANS, type Plan, type PlanFolder } from '../plan/folder.ts'
import type { Task } from '../plan/task-file.ts'
import { type Check, failedOf, runChecks } from '../run/checks.ts'
import { type Problems, summaryOf } from '../run/problems.ts'
import { sortChanges, subjectOf, writeWork } from './commit-work.ts'
import { cleanCheckoutOf, removeOrSay } from './issue-worktree.ts'
import { baseCommitOf, type IssueJob, save } from './job.ts'
import { requirementsHash } from './requirements.ts'
import { reviewChange } from './review.ts'
import { runSetup } from './setup.ts'
import { reportOn } from './work-report.ts'

/**
 * Makes the branch's last commit and verifies it. The branch moves to that commit only if nothing is wrong, so what is
 * delivered is exactly what was checked, and no branch holds a plan that says "verified" in error.
 */
export async function verifyWork(job: IssueJob, plan: Plan, lastTask: Task): Promise<Problems | undefined> {
  const { folder, repository } = job.run
  updateLog(folder, plan, job.run.verifyOf(plan).length ? 'verified' : 'unverified')
  folder.complete()
  try {
    const changes = await sortChanges(job, plan, await repository.status())
    if (summaryOf(changes.problems)) return changes.problems
    return await verifyCommit(job, plan, await writeWork(job, changes, subjectOf(job, lastTask)))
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

async function verifyCommit(job: IssueJob, plan: Plan, commit: string): Promise<Problems | undefined> {
  const { repository, say } = job.run
  const base = await baseCommitOf(job)
  const changed = await changedFiles(repository, base, commit)
  const files = changed.filter(isWork)
  if (files.length === 0) return { isEmpty: true }

  say('Checking a clean checkout.')
  const hasOwnSubmodules = files.some(({ path }) => path === '.gitmodules')
  const checks = await checkCleanCheckout(job, job.run.verifyOf(plan), commit, hasOwnSubmodules)
  if (failedOf(checks).length) return { checks, isCleanCheckout: true }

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

/** Runs `setup` and the checks on a commit as a stranger would get it. What fails on the way counts as a failed check. */
async function checkCleanCheckout(job: IssueJob, commands: string[], commit: string, hasOwnSubmodules: boolean) {
  const { run, worker } = job
  const path = cleanCheckoutOf(run.repository.root)
  await addWorktree(worker.repository, path, { commit }, worker.trustedEnv)
  try {
    // A submodule that the agent added from a folder on this machine would be missing everywhere else.
    const failedUpdate = await updateSubmodules(worker.repository, path, worker.trustedEnv, !hasOwnSubmodules).catch(
      (error): Check => {
        if (!(error instanceof UsageError)) throw error
        const output = run.redact(error.message)
        return { command: 'git submodule update --init', passed: false, cannotRun: false, ending: 'an error', output }
      },
    )
    const failed = failedUpdate ?? (commands.length ? await runSetup(run, path) : undefined)
    if (failed) return [failed]
    return await runChecks(commands, { ...run.process, cwd: join(path, run.repository.packageDir) }, run.redact)
  } finally {
    await removeOrSay(worker, path)
  }
}
