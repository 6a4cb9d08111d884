import { createHash } from 'node:crypto'
import { copyFileSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { gitIn, localEnv } from '../../git/local-git.ts'
import { addWorktree, updateSubmodules } from '../../git/worktree.ts'
import { UsageError } from '../../lib/errors.ts'
import { PLANS } from '../plan/folder.ts'
import { type Check, failedOf, runChecks } from '../run/checks.ts'
import { statOf } from './forbidden-text.ts'
import { cleanCheckoutOf, removeOrSay } from './issue-worktree.ts'
import type { IssueJob } from './job.ts'
import { runSetup } from './setup.ts'

interface Wanted {
  commit: string
  commands: string[]
  /** The paths that the work changes. */
  changed: string[]
  /** Whether those of them that the checks rewrite are copied to the worktree. */
  takesRewrites: boolean
}

/** Runs `setup` and the checks on a commit as a stranger would get it. What fails on the way counts as a failed check. */
export async function checkCleanCheckout(job: IssueJob, { commit, commands, changed, takesRewrites }: Wanted) {
  const { run, worker } = job
  const path = cleanCheckoutOf(run.repository.root)
  const env = await worker.trustedEnv(worker.repository)
  await addWorktree(worker.repository, path, { commit }, env)
  try {
    if (commands.length) await leaveOutPlans(job, path)
    const before = hashesOf(path, takesRewrites ? changed : [])
    const failedUpdate = await checkOutSubmodules(job, path, changed, env)
    const failed = failedUpdate ?? (commands.length ? await runSetup(run, path) : undefined)
    if (failed) return { checks: [failed], isRewritten: false }
    const checks = await runChecks(commands, { ...run.process, cwd: join(path, run.repository.packageDir) }, run.redact)
    const isRewritten = failedOf(checks).length === 0 && takeRewrites(job, path, before)
    return { checks, isRewritten }
  } finally {
    await removeOrSay(worker, path)
  }
}

/** A formatter would read the plans' files. They go in a commit on no branch, since a check may want a clean `git status`. */
async function leaveOutPlans({ worker }: IssueJob, path: string): Promise<void> {
  // A link on the way could lead out of the checkout.
  if (![dirname(PLANS), PLANS].every((folder) => statOf(join(path, folder))?.isDirectory())) return
  const git = gitIn(path, localEnv(worker.env))
  const committer = ['-c', 'user.name=issue-triage', '-c', 'user.email=agent@issue-triage.invalid']
  const flags = ['--quiet', '--amend', '--no-edit', '--allow-empty', '--no-gpg-sign']
  rmSync(join(path, PLANS), { recursive: true })
  await git([...committer, '-c', 'maintenance.auto=false', 'commit', ...flags, '--', PLANS])
}

async function checkOutSubmodules({ run, worker }: IssueJob, path: string, changed: string[], env: NodeJS.ProcessEnv) {
  try {
    // A submodule that the agent added from a folder on this machine would be missing everywhere else.
    await updateSubmodules(worker.repository, path, env, !changed.includes('.gitmodules'))
    return undefined
  } catch (error) {
    if (!(error instanceof UsageError)) throw error
    const [command, output] = ['git submodule update --init', run.redact(error.message)]
    return { command, passed: false, cannotRun: false, ending: 'an error', output } satisfies Check
  }
}

/** By path, a hash of each plain file. */
function hashesOf(root: string, paths: string[]): Map<string, string> {
  const plain = paths.filter((path) => statOf(join(root, path))?.isFile())
  const hashOf = (path: string) =>
    createHash('sha256')
      .update(readFileSync(join(root, path)))
      .digest('hex')
  return new Map(plain.map((path) => [path, hashOf(path)]))
}

/** A check such as `eslint --fix` passes on its own version of a file, so that is the version to deliver. */
function takeRewrites({ run }: IssueJob, path: string, before: Map<string, string>): boolean {
  const after = [...hashesOf(path, [...before.keys()])]
  const rewritten = after.filter(([file, hash]) => hash !== before.get(file)).map(([file]) => file)
  for (const file of rewritten) copyFileSync(join(path, file), join(run.repository.root, file))
  run.tree.afterExecutor((file) => rewritten.includes(file))
  return rewritten.length > 0
}
