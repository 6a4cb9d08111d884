// One set of tables serves SQLite and PostgreSQL, so times are epoch ms, flags are 0 or 1, and JSON is text.
import type { Generated, Kysely } from 'kysely'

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
    /** Why it is blocked, as the marker's `reason`. */
    blockedBy: string | null
    /** When a `ready` on it first stopped holding. */
    overturnedAt: number | null
    /** Whether it is an agent's or has a conversation under way, so that its webhooks go first. */
    urgent: number
    /** Whether its first question was asked in bulk, so that its questions count towards `questions.perPerson`. */
    askedInBulk: number
    /** What a bulk issue waits for: its `turn` at the model, the bulk `budget`, or a `person` to have fewer questions. */
    waitsFor: string | null
    /** That person's login. */
    waitsForPerson: string | null
    /** Whether `states.ready` is still to be set. */
    mustMoveState: number
    /** Whether an agent has finished the work that its `ready` comment asks for. */
    finished: number
  }
  /** The issue `issueId` is looked at again when the issue `otherKey` changes. */
  reference: { issueId: string; otherKey: string }
  /** The project's memory. It holds no restricted issue, and can be rebuilt from the markers. */
  decision: {
    issueId: string
    number: number
    issueKey: string
    project: string
    summary: string
    question: string
    text: string
    /** Null when it was decided in the issue's own text. */
    decidedBy: string | null
    decidedAt: number
    /** The words that it is found by, with a space between them. */
    terms: string
  }
  decisionTerm: { term: string; project: string; issueId: string; number: number }
  subjectTerm: { term: string; project: string; issueId: string; issueKey: string; created: number }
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
    /** When the reminder of an open question is or was due. Null if no reminder is running, as on a paused issue. */
    remindAt: number | null
    /** Whether the lead has been told that it is still open. */
    escalated: number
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
  /** By UTC day, as YYYY-MM-DD, with what is reserved for calls in flight. `bulkUsd` is the part that bulk spent. */
  spend: { day: string; usd: number; bulkUsd: Generated<number> }
  alert: { cause: string; text: string; sent: number }
  clock: { name: string; at: number }
}

export type Database = Kysely<Tables>
