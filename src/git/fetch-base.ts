import { Fault, messageOf, UsageError } from '../lib/errors.ts'
import { gitIn } from './local-git.ts'
import type { Repository } from './repository.ts'
import { oneAtATime } from './worktree.ts'

const USUAL_BASES = ['main', 'master']

export interface Fetched {
  base: { name: string; commit: string }
  /** The remote's copy of the work branch, if it has one. A reviewer may have added to it. */
  pushed: string | undefined
}

interface Wanted {
  /** Default: the remote's default branch, else main or master. */
  base: string | undefined
  branch: string
}

/** Finds the newest commits of the base and of a work branch. Only remote-tracking branches change. */
export async function fetchBase(repository: Repository, wanted: Wanted, env: NodeJS.ProcessEnv): Promise<Fetched> {
  const remotes = (await repository.git(['remote'])).split('\n').filter(Boolean)
  const remote = remotes.includes('origin') ? 'origin' : remotes[0]
  const { bases, fetched } = remote
    ? await fetchFrom(repository, remote, wanted, env)
    : { bases: wanted.base ? [wanted.base] : USUAL_BASES, fetched: [] as string[] }

  const commitOf = (name: string) =>
    repository.commitOf(fetched.includes(name) ? `refs/remotes/${remote}/${name}` : `refs/heads/${name}`)
  const pushed = fetched.includes(wanted.branch) ? await commitOf(wanted.branch) : undefined
  for (const name of bases) {
    const commit = await commitOf(name)
    if (commit) return { base: { name, commit }, pushed }
  }
  const where = `${repository.root}${remote ? ` or on its remote ${remote}` : ''}`
  throw new UsageError(`There is no branch ${bases.join(' or ')} in ${where}. Name one as the agent's "base".`)
}

async function fetchFrom(repository: Repository, remote: string, { base, branch }: Wanted, env: NodeJS.ProcessEnv) {
  const git = gitIn(repository.root, env)
  try {
    const head = base ? '' : await git(['ls-remote', '--symref', remote, 'HEAD'])
    const named = base ?? /^ref: refs\/heads\/(\S+)\tHEAD/m.exec(head)?.[1]
    const bases = named ? [named] : USUAL_BASES
    const refs = [...bases, branch].map((name) => `refs/heads/${name}`)
    const listed = (await git(['ls-remote', remote, ...refs])).split(/\s+/)
    const fetched = [...bases, branch].filter((name) => listed.includes(`refs/heads/${name}`))
    const specs = fetched.map((name) => `+refs/heads/${name}:refs/remotes/${remote}/${name}`)
    const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc']
    if (specs.length) await oneAtATime(repository, () => git(['fetch', ...flags, remote, ...specs]))
    return { bases, fetched }
  } catch (error) {
    throw new Fault('issue', `Cannot fetch from ${remote}. ${messageOf(error)}`, { transient: true })
  }
}
