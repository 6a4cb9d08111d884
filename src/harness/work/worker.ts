import type { TrackerAccess } from '../../app/issue-state.ts'
import type { Repository } from '../../git/repository.ts'
import type { TrustedEnv } from '../../git/trusted-env.ts'
import type { ReadContext } from '../../judge/index.ts'
import type { Runner } from '../run/run.ts'

export interface Tracker extends TrackerAccess, Pick<Runner, 'redact'> {
  readContext: ReadContext
}

/** One agent, at work for one checkout. It works in worktrees, and never in the checkout's own files. */
export interface Worker extends Runner, Tracker {
  name: string
  repository: Repository
  /** Names the checkout in claims and in the paths of its worktrees. */
  checkoutId: string
  /** The whole environment but for the service's secrets. It is for fetching and delivering, and never for the agent. */
  trustedEnv: TrustedEnv
}
