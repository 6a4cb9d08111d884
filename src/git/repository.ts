import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { execa } from 'execa'
import { minimalEnv } from '../harness/run/process.ts'
import { UsageError } from '../lib/errors.ts'

export interface Change {
  path: string
  tracked: boolean
}

export interface Status {
  /** Absent before the first commit. */
  head: string | undefined
  /** Absent when HEAD is detached. */
  branch: string | undefined
  /** What differs from HEAD, staged or not, and the untracked files that git does not ignore. */
  changes: Change[]
}

export type Repository = Awaited<ReturnType<typeof openRepository>>

/** Where git finds its user's settings. */
const GIT_VARIABLES = ['XDG_CONFIG_HOME', 'GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM', 'GIT_CONFIG_NOSYSTEM']
const IDENTITY_VARIABLES = ['GIT_AUTHOR_NAME', 'GIT_AUTHOR_EMAIL', 'GIT_COMMITTER_NAME', 'GIT_COMMITTER_EMAIL']
// An executor can write hooks, and a hook that rejects a commit would strand the work.
const OPTIONS = ['--literal-pathspecs', '-c', 'core.hooksPath=/dev/null']
/** How many fields stand before the path in each kind of `git status --porcelain=v2` entry. */
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1 }

const entries = (output: string) => output.split('\0').filter(Boolean)

function gitIn(cwd: string, env: NodeJS.ProcessEnv) {
  const options = {
    cwd,
    env: minimalEnv(env, [...GIT_VARIABLES, ...IDENTITY_VARIABLES]),
    extendEnv: false,
    reject: false,
  }
  return async (args: string[], input = ''): Promise<string> => {
    const { failed, code, stdout, stderr, originalMessage } = await execa('git', [...OPTIONS, ...args], {
      ...options,
      input,
    })
    if (code === 'ENOENT' && existsSync(cwd)) throw new UsageError('This part needs git. Install it, and try again.')
    if (failed) throw new UsageError(`git failed in ${cwd}: ${stderr || originalMessage || stdout}`)
    return stdout
  }
}

/** The repository that holds `dir`. Work happens at its root. */
export async function openRepository(dir: string, env: NodeJS.ProcessEnv) {
  if (!existsSync(dir)) throw new UsageError(`There is no folder ${resolve(dir)}. Name a git repository with --dir.`)
  const found = await gitIn(resolve(dir), env)(['rev-parse', '--show-toplevel', '--absolute-git-dir'])
  const [root = '', gitDir = ''] = found.split('\n')
  const git = gitIn(root, env)
  const succeeds = (args: string[]) =>
    git(args).then(
      () => true,
      () => false,
    )

  let isRefreshed = false

  async function status(): Promise<Status> {
    // Git's untracked cache would be faster, but it can miss files in a folder that was just replaced.
    const flags = ['--porcelain=v2', '--branch', '--no-ahead-behind', '-z', '--untracked-files=all', '--no-renames']
    // Git saves its index anew at each call, which pays only the first time.
    const saving = isRefreshed ? ['--no-optional-locks'] : []
    isRefreshed = true
    const lines = entries(await git([...saving, 'status', ...flags, '--ignore-submodules=none']))
    const header = (name: string, none: string) => {
      const value = lines.find((line) => line.startsWith(`# branch.${name} `))?.split(' ')[2]
      return value === none ? undefined : value
    }
    const changes = lines.flatMap((line) => {
      const skipped = FIELDS_BEFORE_PATH[line[0] ?? '']
      return skipped
        ? [{ path: line.split(' ').slice(skipped).join(' ').replace(/\/$/, ''), tracked: line[0] !== '?' }]
        : []
    })
    return { head: header('oid', '(initial)'), branch: header('head', '(detached)'), changes }
  }

  /** Commits these paths as they are in the tree. Whatever else is staged stays staged. */
  async function commit(paths: string[], message: string, author: string): Promise<void> {
    const known = await succeeds(['config', 'user.email'])
    const identity = known ? [] : ['-c', `user.name=${author}`, '-c', 'user.email=agent@issue-triage.invalid']
    await git(
      ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'],
      paths.map((path) => `${path}\0`).join(''),
    )
    // A file that was staged and then deleted is unknown to git by now, and naming it would fail the commit.
    const staged = new Set(entries(await git(['diff', '--cached', '--name-only', '--no-renames', '-z'])))
    const only = paths.filter((path) => staged.has(path)).join('\0')
    const flags = ['--quiet', '--allow-empty', '--only', '--pathspec-from-file=-', '--pathspec-file-nul']
    await git([...identity, 'commit', ...flags, '--message', message], only)
  }

  return {
    root,
    /** For what belongs to this checkout alone, such as its lock. Git never lists it. */
    privateDir: resolve(gitDir, 'issue-triage'),
    status,
    commit,
    files: async () => [
      ...new Set(entries(await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard']))),
    ],
    changedBetween: async (from: string, to: string) =>
      entries(await git(['diff', '--name-only', '--no-renames', '--ignore-submodules=none', '-z', from, to, '--'])),
    has: (revision: string) => succeeds(['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]),
    isMerged: (branch: string) => succeeds(['merge-base', '--is-ancestor', branch, 'HEAD']),
    switchTo: (...args: string[]) => git(['switch', '--quiet', '--no-guess', '--no-overwrite-ignore', ...args]),
  }
}

export function requireHead({ root }: Repository, { head }: Status): string {
  if (!head) throw new UsageError(`${root} has no commit yet. Make one, for the work to start from.`)
  return head
}

/** A new repository in `dir`, whose first commit holds the files that are there. */
export async function createRepository(dir: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  await gitIn(dir, env)(['init', '--quiet', '--initial-branch=main'])
  const repository = await openRepository(dir, env)
  await repository.commit(await repository.files(), 'Start', 'issue-triage')
  return repository
}
