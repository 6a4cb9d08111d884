import pMap from 'p-map'
import type { ServiceParts } from '../jobs/parts.ts'
import { wake } from '../jobs/wake.ts'
import { Fault } from '../lib/errors.ts'
import { hasOurPosts, type IssueHead } from '../triage/index.ts'
import { STATUS_TAGS } from '../youtrack/tags.ts'
import { serviceSettings } from './settings.ts'

/** Fewer than there are jobs, so that the queue does not grow while this runs. */
const AT_ONCE = 4
/** The tags alone would miss paused and resolved issues, and their decisions. */
const QUERIES = [...STATUS_TAGS.map((tag) => `tag: {${tag}}`), 'commenter: me']

/**
 * Finds the issues that the bot has spoken on, however old, and has each looked at. It runs once per database, which
 * restores the open questions and the project's memory after the data was lost, moved or upgraded.
 */
export async function recoverIssues(parts: ServiceParts, isStopped: () => boolean): Promise<void> {
  const { config, store, youtrack, clock } = parts
  if ((await store.clocks.get('recovered')) !== undefined) return
  const settings = await serviceSettings(config, youtrack)
  const seen = new Set<string>()

  async function recover({ id, tags }: IssueHead): Promise<void> {
    if (isStopped() || seen.has(id)) return
    seen.add(id)
    const [stored] = await store.issues.among([id])
    const isOurs = (stored && stored.startedAt !== null) || tags.some(({ name }) => name === 'triage: failed')
    // A search that YouTrack does not understand finds everything, so the markers decide.
    const issue = isOurs ? undefined : await youtrack.issue(id).catch(unlessLasting)
    if (isOurs || (issue && hasOurPosts(issue, settings))) await wake(store, [{ id }], 'sweep')
  }

  for (const query of QUERIES) {
    if (isStopped()) return
    const hits = await youtrack.search(`${query} sort by: created asc`).catch(unlessLasting)
    await pMap(hits ?? [], recover, { concurrency: AT_ONCE })
  }
  if (!isStopped()) await store.clocks.set('recovered', clock.now())
}

/** YouTrack refuses a search for a tag that does not exist yet, and one issue must not hold up the rest. */
function unlessLasting(error: unknown): undefined {
  if (!(error instanceof Fault && (error.status === 400 || error.blame === 'issue'))) throw error
}
