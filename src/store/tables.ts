// One set of tables serves SQLite and PostgreSQL, so times are epoch ms, flags are 0 or 1, and JSON is text.
import type { Kysely } from 'kysely'

export interface Tables {
  issue: {
    /** The database id; or the id from a webhook, until YouTrack has confirmed it. */
    id: string
    known: number
    key: string
    project: string
    summary: string
    status: string
    reason: string
    /** When the status last changed. */
    since: number
    /** When it was first taken up, and first ready. */
    startedAt: number | null
    readyAt: number | null
    lookedAt: number
    /** The tracker's `updated` and the team's hash, as last read. */
    updated: number
    team: string
    /** How much was restricted or foreign: of its own comments, files and parent, and of the issues that it mentions. */
    leftOut: number
    linksLeftOut: number
    memory: string
    failure: string | null
    /** Shared by the issues that one alert speaks of. */
    alert: string | null
  }
  alias: { key: string; issueId: string }
  question: {
    issueId: string
    number: number
    addressee: string
    text: string
    state: string
    askedAt: number
    answeredAt: number | null
    recommended: number | null
    /** The option chosen; null while undecided, or when the answer was none of them. */
    chosen: number | null
  }
  run: {
    id: string
    issueId: string
    at: number
    cause: string
    outcome: string
    reason: string
    ms: number
    calls: number
    inputTokens: number
    cachedTokens: number
    outputTokens: number
    usd: number
    /** JSON: `RunNotes`. */
    notes: string
  }
  call: {
    id: string
    issueId: string
    at: number
    model: string
    /** Null when the provider did not say; `usd` is then the worst case. */
    inputTokens: number | null
    cachedTokens: number | null
    outputTokens: number | null
    usd: number
    ran: number
    ms: number | null
  }
  /** By UTC day, as YYYY-MM-DD, with what is reserved for calls in flight. */
  spend: { day: string; usd: number }
  alert: { cause: string; text: string; sent: number }
  clock: { name: string; at: number }
}

export type Database = Kysely<Tables>
