import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { withFileLock } from '../lib/file-lock.ts'
import { gitIn } from './local-git.ts'
import type { Repository } from './repository.ts'

export interface ListedWorktree {
  path: string
  /** Absent when its HEAD is detached. */
  branch: string | undefined
}

/** What to check out: a branch, which is made at `start` if that is given, or a commit with no branch. */
export type Target = { branch: string; start?: string | undefined } | { commit: string }

/** Git fails when it lists worktrees or fetches while another process is adding or removing one. */
export const oneAtATime = <T>({ commonDir }: Repository, work: () => T | Promise<T>): Promise<T> =>
  withFileLock(join(commonDir, 'issue-triage', 'worktrees.lock'), work)

/** The user's own checkout is among them. */
export async function listWorktrees(repository: Repository): Promise<ListedWorktree[]> {
  const listing = await oneAtATime(repository, () => repository.git(['worktree', 'list', '--porcelain']))
  return listing.split('\n\n').map((entry) => ({
    path: /^worktree (.*)/.exec(entry)?.[1] ?? '',
    branch: /^branch refs\/heads\/(.*)/m.exec(entry)?.[1],
  }))
}

/** Makes a worktree in place of whatever is at `path`. `env` may hold logins, which large files need to download. */
export async function addWorktree(repository: Repository, path: string, target: Target, env: NodeJS.ProcessEnv) {
  await rm(path, { recursive: true, force: true })
  mkdirSync(dirname(path), { recursive: true })
  // Twice, so that the entry of a worktree that a kill left half made is replaced.
  const add = ['-c', 'core.sparseCheckout=false', 'worktree', 'add', '--quiet', '--no-checkout', '--force', '--force']
  await oneAtATime(repository, () => repository.git([...add, ...argumentsFor(path, target)]))
  await gitIn(path, env)(['-c', 'checkout.workers=0', 'read-tree', '--reset', '-u', '--no-recurse-submodules', 'HEAD'])
}

function argumentsFor(path: string, target: Target): string[] {
  if ('commit' in target) return ['--detach', path, target.commit]
  return target.start ? ['-b', target.branch, path, target.start] : [path, target.branch]
}

/** Checks out each submodule at the commit that HEAD records. `allowPaths` lets one come from a folder on this machine. */
export async function updateSubmodules(
  repository: Repository,
  path: string,
  env: NodeJS.ProcessEnv,
  allowPaths: boolean,
) {
  if (!existsSync(join(path, '.gitmodules'))) return
  const git = gitIn(path, env)
  // This writes to the settings that all worktrees share.
  await oneAtATime(repository, () => git(['submodule', 'init']))
  const allowed = allowPaths ? ['-c', 'protocol.file.allow=always'] : []
  await git([...allowed, 'submodule', 'update', '--init', '--recursive', '--checkout'])
}

/** Deletes the worktree with all that it holds. Its branch stays. */
export async function removeWorktree(repository: Repository, path: string): Promise<void> {
  await rm(path, { recursive: true, force: true })
  await oneAtATime(repository, () => repository.git(['worktree', 'remove', '--force', '--force', path]))
}

/** The commit of `branch`, if the worktree is on it and git's files show that plainly. It starts no process. */
export function peekTip({ gitDir, commonDir }: Repository, branch: string): string | undefined {
  const read = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined)
  const ref = `refs/heads/${branch}`
  return read(join(gitDir, 'HEAD')) === `ref: ${ref}` ? read(join(commonDir, ref)) : undefined
}

/** A git that is killed leaves its lock files. Call this only when none can be running on the branch or its worktree. */
export function removeStaleLocks({ commonDir }: Repository, branch: string, worktree?: Repository): void {
  const own = worktree ? ['index.lock', 'HEAD.lock', 'ORIG_HEAD.lock'].map((name) => join(worktree.gitDir, name)) : []
  for (const file of [join(commonDir, 'refs/heads', `${branch}.lock`), ...own]) if (existsSync(file)) rmSync(file)
}
