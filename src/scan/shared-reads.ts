import { LRUCache } from 'lru-cache'
import type { Issue } from '../triage/index.ts'
import type { YouTrack } from '../youtrack/client.ts'

/** Short, so that an issue which is changed or restricted during a long scan is soon seen as it is. */
const REMEMBER_MS = 30_000
const MOST_REMEMBERED = 1000

/** The issues of a backlog are each other's parents and similar issues, so most reads would be repeats. */
export function withSharedReads(youtrack: YouTrack): YouTrack {
  const reads = new LRUCache<string, Promise<Issue | undefined>>({ max: MOST_REMEMBERED, ttl: REMEMBER_MS })
  function issue(id: string): Promise<Issue | undefined> {
    const known = reads.get(id)
    if (known) return known
    const reading = youtrack.issue(id)
    reads.set(id, reading)
    reading.catch(() => reads.delete(id))
    return reading
  }
  return { ...youtrack, issue }
}
