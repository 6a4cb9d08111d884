import { cpSync, existsSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { openRepository, type Repository } from '../../git/repository.ts'
import { addWorktree, listWorktrees, removeStaleLocks, removeWorktree, updateSubmodules } from '../../git/worktree.ts'
import { messageOf, UsageError } from '../../lib/errors.ts'
import { planFolder, writeWhole } from '../plan/folder.ts'
import { restorePlans } from '../run/checks-in-tree.ts'
import { nameSome, treeOf } from '../run/tree.ts'
import { Blocker } from './blocker.ts'
import { branchOf, hasBranch } from './branch.ts'
import { type ClaimedIssue, headOf, type IssueJob, issueOf, save } from './job.ts'
import type { Worker } from './worker.ts'

/** Exists while the worktree is whole. Without it, a kill came while the worktree was made or removed. */
const wholeMark = ({ privateDir }: Repository) => join(privateDir, 'whole')

/** The end of a worktree's path, which tells that it is this checkout's, and for which issue. */
const pathEnd = ({ checkoutId }: Worker, slug: string) => `-${checkoutId.slice(0, 8)}/${slug}`

/** Outside the checkout, or tools that search parent folders would find its node_modules and its .env. */
function newPath(worker: Worker, slug: string): string {
  const { XDG_STATE_HOME, HOME = homedir() } = worker.env
  const home = join(XDG_STATE_HOME || join(HOME, '.local/state'), 'issue-triage')
  return join(home, `${basename(worker.repository.root)}${pathEnd(worker, slug)}`)
}

/** Where the work of a worktree is verified. */
export const cleanCheckoutOf = (worktreeRoot: string): string => `${worktreeRoot}.check`

/** Where the issue's worktree is, and where else its branch is checked out. */
export async function findWorktree(worker: Worker, slug: string) {
  const all = await listWorktrees(worker.repository)
  const own = all.find(({ path }) => path.endsWith(pathEnd(worker, slug)))
  const other = all.find((each) => each !== own && each.branch === branchOf(slug) && existsSync(each.path))
  return { own: own?.path, other: other?.path }
}

async function openIfWhole(worker: Worker, path: string | undefined): Promise<Repository | undefined> {
  if (!path || !existsSync(join(path, '.git'))) return undefined
  const worktree = await openRepository(path, worker.env).catch(() => undefined)
  return worktree && existsSync(wholeMark(worktree)) ? worktree : undefined
}

/** The issue's worktree, which is made if there is none. The caller holds the issue's lock. */
export async function openWorktree(claimed: ClaimedIssue): Promise<Repository> {
  const { worker, slug, worktreePath: own } = claimed
  const existing = await openIfWhole(worker, own)
  removeStaleLocks(worker.repository, branchOf(slug), existing)
  const worktree = existing ?? (await makeWorktree(claimed, own))
  const { packageDir } = worker.repository
  if (!existsSync(join(worktree.root, packageDir))) {
    throw new UsageError(`The branch ${branchOf(slug)} has no folder ${packageDir}, which --dir names.`)
  }
  return { ...worktree, packageDir }
}

async function makeWorktree(claimed: ClaimedIssue, broken: string | undefined): Promise<Repository> {
  const { worker, slug, fetched } = claimed
  if (broken) await removeWorktree(worker.repository, broken)
  const isNewBranch = !(await hasBranch(worker.repository, slug))
  if (isNewBranch) save(claimed, { start: undefined, verified: undefined, plan: 'wanted' })
  const target = { branch: branchOf(slug), start: isNewBranch ? (fetched.pushed ?? fetched.base.commit) : undefined }
  const path = newPath(worker, slug)
  const env = await worker.trustedEnv(worker.repository)
  await addWorktree(worker.repository, path, target, env)
  await updateSubmodules(worker.repository, path, env, true)
  const worktree = await openRepository(path, worker.env)
  writeWhole(wholeMark(worktree), '')
  return worktree
}

/** Before a new run, merges in what others pushed to the branch and to its base, so that no push needs force. */
export async function mergeNewCommits(job: IssueJob): Promise<void> {
  const { worker, run, fetched, slug } = job
  const { repository } = run
  if (job.progress.start) return
  if (existsSync(join(repository.gitDir, 'MERGE_HEAD'))) await repository.git(['merge', '--abort'])
  const sources = [{ name: `remote ${branchOf(slug)}`, commit: fetched.pushed }, fetched.base]
  for (const { name, commit } of sources) {
    if (!commit || commit === (await headOf(run))) continue
    const conflicts = await repository.merge(commit, byAgent(job, `${issueOf(job).key}: merge ${name}`))
    if (conflicts.length) {
      const message = `The branch has a merge conflict with ${name}: ${nameSome(conflicts)}.`
      throw new Blocker('conflict', message, { names: conflicts, quotes: [`${branchOf(slug)} ← ${name}`] })
    }
  }
  await updateSubmodules(repository, repository.root, await worker.trustedEnv(repository), true)
  save(job, { start: await headOf(run) })
}

/** The author and the trailer show that an agent wrote the commit. */
export const byAgent = ({ worker }: ClaimedIssue, subject: string) => ({
  author: `${worker.name} (agent)`,
  message: `${subject}\n\nWritten-by-agent: ${worker.name} (issue-triage)`,
})

/** Removes the issue's worktree, unless it holds uncommitted work. The branch stays. */
export async function removeUnlessDirty(worker: Worker, slug: string): Promise<void> {
  const { own } = await findWorktree(worker, slug)
  if (!own) return
  if (existsSync(cleanCheckoutOf(own))) await removeOrSay(worker, cleanCheckoutOf(own))
  const worktree = await openIfWhole(worker, own)
  if (worktree) {
    restorePlans(worktree)
    const folder = planFolder(worktree.root, slug)
    const left = treeOf(worktree, folder).uncommitted(await worktree.status())
    if (left.length) return worker.say(`${own} is kept, since it has uncommitted changes: ${nameSome(left)}.`)
    // The plan of a restricted issue is on no branch, and neither is one that git ignores.
    if (existsSync(folder.path()) && !(await worktree.git(['ls-files', '--', folder.path()]))) {
      cpSync(folder.path(), join(worker.repository.privateDir, 'plans', slug), { recursive: true })
    }
    rmSync(wholeMark(worktree))
  }
  await removeOrSay(worker, own)
}

/** A check may leave files that we cannot delete, such as a container's. That must not fail work that is done. */
export async function removeOrSay({ repository, say }: Worker, path: string): Promise<void> {
  await removeWorktree(repository, path).catch((error) => say(`${path} could not be removed. ${messageOf(error)}`))
}
