import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { UsageError } from '../lib/errors.ts'
import { commitsOf } from './commits.ts'
import { entriesOf, gitIn, localEnv, orNothing } from './local-git.ts'
import { packageDirOf } from './package-dir.ts'

export interface Change {
  path: string
  tracked: boolean
  staged: boolean
  /** It is a submodule with uncommitted changes, or a repository that was put inside this one. */
  inOtherRepository: boolean
}

export interface Status {
  /** Absent before the first commit. */
  head: string | undefined
  /** What differs from HEAD, staged or not, and the untracked files that git does not ignore. */
  changes: Change[]
}

export type Repository = Awaited<ReturnType<typeof openRepository>>

/** How many fields stand before the path in each kind of `git status --porcelain=v2` entry. */
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1 }
// Git's untracked cache would be faster, but it can miss files in a folder that was just replaced.
const STATUS_FLAGS = ['--porcelain=v2', '--branch', '--no-ahead-behind', '-z', '--untracked-files=all', '--no-renames']

/** The repository that holds `dir`. Its paths start at its root. */
export async function openRepository(dir: string, env: NodeJS.ProcessEnv) {
  if (!existsSync(dir)) throw new UsageError(`There is no folder ${resolve(dir)}. Name a git repository with --dir.`)
  const asked = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-prefix']
  const found = await gitIn(resolve(dir), localEnv(env))(['rev-parse', '--path-format=absolute', ...asked])
  if (found.startsWith('--path-format')) throw new UsageError('This part needs git 2.31 or later.')
  const [root = '', gitDir = '', commonDir = '', prefix = ''] = found.split('\n')
  // If an agent deletes .git, git must fail, and not find a repository further up.
  const git = gitIn(root, { ...localEnv(env), GIT_CEILING_DIRECTORIES: dirname(root) })
  let isRefreshed = false

  async function status(): Promise<Status> {
    // Git saves its index anew at each call, which pays only the first time.
    const saving = isRefreshed ? ['--no-optional-locks'] : []
    isRefreshed = true
    const lines = entriesOf(await git([...saving, 'status', ...STATUS_FLAGS, '--ignore-submodules=none']))
    const head = lines.find((line) => line.startsWith('# branch.oid '))?.split(' ')[2]
    return { head: head === '(initial)' ? undefined : head, changes: lines.flatMap(readChange) }
  }

  const commitOf = (revision: string) => orNothing(git(['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]))

  return {
    root,
    /** The package that `dir` is in, as a path from the root. It is `.` unless this is a monorepo. */
    packageDir: packageDirOf(root, prefix.replace(/\/$/, '') || '.'),
    /** This checkout's part of `.git`, and the part that all its worktrees share. */
    gitDir,
    commonDir,
    /** For our own files about this checkout, such as its lock. Git never lists it. */
    privateDir: resolve(gitDir, 'issue-triage'),
    git,
    status,
    commitOf,
    ...commitsOf(git),
    files: async () => [
      ...new Set(entriesOf(await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard']))),
    ],
    changedBetween: async (from: string, to: string) =>
      entriesOf(await git(['diff', '--name-only', '--no-renames', '--ignore-submodules=none', '-z', from, to, '--'])),
  }
}

function readChange(line: string): Change[] {
  const fields = line.split(' ')
  const [kind = '', states = '', submodule = ''] = fields
  const skipped = FIELDS_BEFORE_PATH[kind]
  if (!skipped) return []
  const path = fields.slice(skipped).join(' ')
  // With every untracked file listed, only another repository is shown as a folder.
  if (kind === '?')
    return [{ path: path.replace(/\/$/, ''), tracked: false, staged: false, inOtherRepository: path.endsWith('/') }]
  return [{ path, tracked: true, staged: !states.startsWith('.'), inOtherRepository: /^S.*[MU]/.test(submodule) }]
}

export function requireHead({ root }: Repository, { head }: Status): string {
  if (!head) throw new UsageError(`${root} has no commit yet. Make one, for the work to start from.`)
  return head
}

/** A new repository in `dir`, whose first commit holds the files that are there. */
export async function createRepository(dir: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  await gitIn(dir, localEnv(env))(['init', '--quiet', '--initial-branch=main'])
  const repository = await openRepository(dir, env)
  await repository.stage(await repository.files())
  await repository.moveHead(await repository.writeCommit({ message: 'Start', author: 'issue-triage' }))
  return repository
}
