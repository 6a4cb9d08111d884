import { sql } from 'kysely'
import type { Status } from '../triage/index.ts'
import { NOTHING_SAVED, SavedState } from '../triage/index.ts'
import type { Database, Tables } from './tables.ts'

/** A run of faults on one issue, up to its next success. */
export interface Failure {
  message: string
  since: number
  attempts: number
  /** Null when only a change of the issue or the config can help. */
  retryAt: number | null
  /** `READING`, `WRITING`, or a hash of what the model was to judge. A change of that need not wait for `retryAt`. */
  about: string | null
  /** Whether every call must wait for `retryAt`, whatever it is about. */
  coversAll?: boolean
  /** When the latest fault happened. */
  at?: number
}

/** What a fault was about, when it was no model call. */
export const READING = 'reading'
export const WRITING = 'writing'

export type IssueRecord = Omit<Tables['issue'], 'status' | 'memory' | 'failure'> & {
  status: Status
  memory: SavedState
  failure: Failure | null
}

export type IssueStore = ReturnType<typeof issueStore>

/** PostgreSQL's text cannot hold a NUL. */
export const storable = (text: string): string => text.replaceAll('\0', '')

export const newRecord = (id: string, now = Date.now()): IssueRecord => ({
  id,
  known: 0,
  key: id,
  project: '',
  summary: '',
  status: 'queued',
  reason: '',
  since: now,
  startedAt: null,
  readyAt: null,
  lookedAt: 0,
  updated: 0,
  team: '',
  leftOut: 0,
  linksLeftOut: 0,
  memory: NOTHING_SAVED,
  failure: null,
  alert: null,
  blockedBy: null,
  overturnedAt: null,
  urgent: 0,
  askedInBulk: 0,
  waitsFor: null,
  waitsForPerson: null,
  mustMoveState: 0,
  finished: 0,
})

const toRecord = (row: Tables['issue']): IssueRecord => ({
  ...row,
  status: row.status as Status,
  memory: SavedState.parse(JSON.parse(row.memory)),
  failure: row.failure && JSON.parse(row.failure),
})

const questionRows = ({ id, memory }: IssueRecord): Tables['question'][] =>
  memory.questions.map(({ post, postedAt }) => ({
    issueId: id,
    number: post.number,
    addressee: post.addressee,
    text: storable(post.question),
    state: post.state,
    askedAt: postedAt,
    answeredAt: post.state === 'decided' ? Math.max(postedAt, post.decision?.answeredAt ?? 0) : null,
    recommended: post.recommended,
    chosen: post.state === 'decided' ? (post.decision?.option ?? null) : null,
    remindAt: memory.reminders[post.number]?.at ?? null,
    escalated: Number(memory.reminders[post.number]?.escalated ?? false),
  }))

export function issueStore(db: Database) {
  const summaries = () => db.selectFrom('issue').select(['id', 'status', 'updated', 'project', 'team', 'startedAt'])
  return {
    async get(id: string): Promise<IssueRecord | undefined> {
      const row = await db.selectFrom('issue').selectAll().where('id', '=', id).executeTakeFirst()
      return row && toRecord(row)
    },

    /** `before` is the record as it was read, so that only what changed is written. */
    async save(record: IssueRecord, before?: IssueRecord): Promise<void> {
      const row = {
        ...record,
        summary: storable(record.summary),
        reason: storable(record.reason),
        memory: JSON.stringify(record.memory),
        failure: record.failure && JSON.stringify(record.failure),
      }
      const known = new Set(before ? questionRows(before).map((question) => JSON.stringify(question)) : [])
      for (const question of questionRows(record).filter((each) => !known.has(JSON.stringify(each)))) {
        await db
          .insertInto('question')
          .values(question)
          .onConflict((conflict) => conflict.columns(['issueId', 'number']).doUpdateSet(question))
          .execute()
      }
      await db
        .insertInto('issue')
        .values(row)
        .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
        .execute()
    },

    forget: (id: string) => db.deleteFrom('issue').where('id', '=', id).execute(),

    /** The database id behind a readable id in upper case, old ones too. Any other id is returned as it is. */
    async idOf(key: string): Promise<string> {
      return (await db.selectFrom('alias').select('issueId').where('key', '=', key).executeTakeFirst())?.issueId ?? key
    },

    /** Whether the issue with this id, readable or not, is an agent's or has a conversation under way. */
    async isUrgent(key: string): Promise<boolean> {
      const aliased = db.selectFrom('alias').select('issueId').where('key', '=', key)
      const row = await db
        .selectFrom('issue')
        .select('urgent')
        .where('id', '=', (query) => query.fn.coalesce(aliased, query.val(key)))
        .executeTakeFirst()
      return row?.urgent === 1
    },

    addAlias: (key: string, issueId: string) =>
      db
        .insertInto('alias')
        .values({ key: key.toUpperCase(), issueId })
        .onConflict((conflict) => conflict.column('key').doUpdateSet({ issueId }).where('alias.issueId', '!=', issueId))
        .execute(),

    among: (ids: string[]) => summaries().where('id', 'in', ids).execute(),
    withStatus: (...statuses: Status[]) => summaries().where('status', 'in', statuses).execute(),
    withFailure: () => summaries().where('failure', 'is not', null).execute(),

    /** The issues that can move on with no webhook of their own: by a reaction, or when a dependency is resolved. */
    toPoll() {
      const asking = db.selectFrom('question').select('issueId').where('state', '=', 'open')
      return summaries()
        .where('status', 'in', ['waiting', 'blocked'])
        .where((row) => row.or([row('blockedBy', '=', 'dependency'), row('id', 'in', asking)]))
        .execute()
    },

    /** Lets the issue's next job try again, whatever wait its last fault set. */
    async endBackOff(id: string): Promise<void> {
      const row = await db.selectFrom('issue').select('failure').where('id', '=', id).executeTakeFirst()
      if (!row?.failure) return
      const failure = JSON.stringify({ ...JSON.parse(row.failure), retryAt: 0 })
      await db.updateTable('issue').set({ failure }).where('id', '=', id).where('failure', '=', row.failure).execute()
    },

    withAlert: (cause: string) => summaries().where('alert', '=', cause).execute(),

    /** An issue that the tracker cannot serve keeps its status in the table, and is failed all the same. */
    async countByStatus(): Promise<{ status: string; count: number }[]> {
      const status = sql<string>`case when alert is null then status else 'failed' end`
      const rows = await db
        .selectFrom('issue')
        .select([status.as('shown'), db.fn.countAll().as('count')])
        .groupBy('shown')
        .execute()
      return rows.map(({ shown, count }) => ({ status: shown, count: Number(count) }))
    },

    /** How many ids from webhooks still wait for YouTrack to confirm them. */
    async countUnconfirmed(): Promise<number> {
      const query = db.selectFrom('issue').select(db.fn.countAll().as('count')).where('known', '=', 0)
      return Number((await query.where('status', 'in', ['queued', 'failed']).executeTakeFirst())?.count)
    },

    pruneUnknown: (before: number) =>
      db
        .deleteFrom('issue')
        .where('known', '=', 0)
        .where('status', '=', 'ignored')
        .where('lookedAt', '<', before)
        .execute(),
  }
}
