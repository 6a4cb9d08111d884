import type { TrackerAccess } from '../../app/issue-state.ts'
import type { Repository } from '../../git/repository.ts'
import type { ReadContext } from '../../judge/index.ts'
import type { Runner } from '../run/run.ts'

export interface Tracker extends TrackerAccess, Pick<Runner, 'redact'> {
  readContext: ReadContext
}

/** One agent, at work in one checkout. */
export interface Worker extends Runner, Tracker {
  name: string
  repository: Repository
}
