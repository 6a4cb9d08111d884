import { UsageError } from '../lib/errors.ts'
import { entriesOf } from './local-git.ts'
import type { Repository } from './repository.ts'

/** The settings through which a fetch, a checkout or a push starts a program. */
const STARTS_A_PROGRAM = [
  /^credential\.(?:.*\.)?helper$/,
  /^core\.(?:sshcommand|askpass|gitproxy|alternaterefscommand)$/,
  /^remote\..*\.(?:uploadpack|receivepack|vcs)$/,
  /^filter\..*\.(?:clean|smudge|process)$/,
  /^protocol\.(?:.*\.)?allow$/,
  /^gpg\.(?:.*\.)?program$/,
]
/** What `git lfs install` writes, as a `setup` command may. */
const GIT_LFS = /^git-lfs (?:clean|smudge|filter-process)(?: --skip)?(?: -- %f)?$/

/** Gives the environment that holds the worker's logins, for a git that runs in `repository`. */
export type TrustedEnv = (repository: Repository) => Promise<NodeJS.ProcessEnv>

async function programSettingsOf({ git }: Repository) {
  const entries = entriesOf(await git(['config', '--list', '-z']))
  return entries
    .map((entry) => {
      const [key = '', ...lines] = entry.split('\n')
      return { key, value: lines.join('\n') }
    })
    .filter(({ key, value }) => STARTS_A_PROGRAM.some((pattern) => pattern.test(key)) && !GIT_LFS.test(value))
}

/**
 * An agent can write git's settings as it can write hooks, and a program named there would get `env`. So `env` is
 * refused once such a setting appears that is not there now.
 */
export async function guardEnv(checkout: Repository, env: NodeJS.ProcessEnv): Promise<TrustedEnv> {
  const known = await programSettingsOf(checkout)
  return async (repository) => {
    const settings = await programSettingsOf(repository)
    const added = settings.find(({ key, value }) => !known.some((old) => old.key === key && old.value === value))
    if (!added) return env
    throw new UsageError(
      `Git's setting ${added.key} has changed since the worker started, and an agent may have written it. ` +
        'Its program would get the logins for fetching and pushing. Remove the setting, or start the worker again to accept it.',
    )
  }
}
