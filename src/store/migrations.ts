// A released migration is never edited: add the next one.
import type { ColumnDataType, Kysely, Migration } from 'kysely'

const TYPES: Record<string, ColumnDataType> = { text: 'text', integer: 'integer', real: 'double precision' }

/** Columns read `name type`, with `?` after a type that may be null. */
const readColumns = (columns: string) =>
  [...columns.matchAll(/(\w+) (\w+)(\?)?/g)].map(([, column = '', type = '', nullable]) => ({
    column,
    type: TYPES[type] ?? 'text',
    nullable: nullable !== undefined,
  }))

/** In the rows that are there already, a column that may not be null starts at 0. */
async function addColumns(db: Kysely<unknown>, table: string, columns: string): Promise<void> {
  for (const { column, type, nullable } of readColumns(columns)) {
    await db.schema
      .alterTable(table)
      .addColumn(column, type, (definition) => (nullable ? definition : definition.notNull().defaultTo(0)))
      .execute()
  }
}

async function createTable(db: Kysely<unknown>, name: string, key: string[], columns: string): Promise<void> {
  let table = db.schema.createTable(name)
  for (const { column, type, nullable } of readColumns(columns)) {
    table = table.addColumn(column, type, (definition) => (nullable ? definition : definition.notNull()))
  }
  await table.addPrimaryKeyConstraint(`${name}_key`, key as never[]).execute()
}

const createIndex = (db: Kysely<unknown>, table: string, ...columns: string[]) =>
  db.schema.createIndex(`${table}_by_${columns[0]}`).on(table).columns(columns).execute()

export const MIGRATIONS: Record<string, Migration> = {
  '001-tables': {
    async up(db) {
      await createTable(
        db,
        'issue',
        ['id'],
        `id text, known integer, key text, project text, summary text, status text, reason text, since real,
         startedAt real?, readyAt real?, lookedAt real, updated real, team text, leftOut integer,
         linksLeftOut integer, alert text?, failure text?, memory text`,
      )
      await createTable(db, 'alias', ['key'], 'key text, issueId text')
      await createTable(
        db,
        'question',
        ['issueId', 'number'],
        `issueId text, number integer, addressee text, text text, state text, askedAt real, answeredAt real?,
         recommended integer?, chosen integer?`,
      )
      await createTable(
        db,
        'run',
        ['id'],
        `id text, issueId text, at real, cause text, outcome text, reason text, ms integer, calls integer,
         inputTokens integer, cachedTokens integer, outputTokens integer, usd real, notes text`,
      )
      await createTable(
        db,
        'call',
        ['id'],
        `id text, issueId text, at real, model text, inputTokens integer?, cachedTokens integer?,
         outputTokens integer?, usd real, ran integer, ms integer?`,
      )
      await createTable(db, 'spend', ['day'], 'day text, usd real')
      await createTable(db, 'alert', ['cause'], 'cause text, text text, sent integer')
      await createTable(db, 'clock', ['name'], 'name text, at real')
      await createIndex(db, 'issue', 'status', 'since')
      await createIndex(db, 'issue', 'alert')
      await createIndex(db, 'issue', 'known', 'status')
      await createIndex(db, 'question', 'state', 'askedAt')
      // These hold all that the dashboard's figures need, so that the rows themselves, with their text, stay unread.
      await createIndex(db, 'issue', 'startedAt', 'id', 'status', 'readyAt')
      await createIndex(db, 'issue', 'readyAt', 'startedAt', 'id')
      await createIndex(db, 'question', 'askedAt', 'state', 'recommended', 'chosen')
      await createIndex(db, 'question', 'answeredAt', 'askedAt', 'addressee')
      await createIndex(db, 'run', 'issueId', 'at')
      await createIndex(db, 'run', 'at')
      await createIndex(db, 'call', 'issueId', 'at')
    },
  },

  '002-memory-and-bulk': {
    async up(db) {
      await addColumns(
        db,
        'issue',
        `blockedBy text?, overturnedAt real?, urgent integer, askedInBulk integer, waitsFor text?,
         waitsForPerson text?, mustMoveState integer, finished integer`,
      )
      await addColumns(db, 'question', 'remindAt real?, escalated integer')
      await addColumns(db, 'spend', 'bulkUsd real')
      await createTable(db, 'reference', ['issueId', 'otherKey'], 'issueId text, otherKey text')
      await createTable(
        db,
        'decision',
        ['issueId', 'number'],
        `issueId text, number integer, issueKey text, project text, summary text, question text, text text,
         decidedBy text?, decidedAt real, terms text`,
      )
      await createTable(
        db,
        'decisionTerm',
        ['term', 'project', 'issueId', 'number'],
        'term text, project text, issueId text, number integer',
      )
      await db.schema.dropIndex('issue_by_readyAt').execute()
      await db.schema.dropIndex('question_by_answeredAt').execute()
      await createIndex(db, 'issue', 'readyAt', 'startedAt', 'id', 'overturnedAt')
      await createIndex(db, 'question', 'answeredAt', 'askedAt', 'addressee', 'recommended', 'chosen')
      await createIndex(db, 'decision', 'decidedAt')
      await createIndex(db, 'issue', 'waitsFor', 'since')
      await createIndex(db, 'reference', 'otherKey')
      await createIndex(db, 'decision', 'project', 'decidedAt')
      await createIndex(db, 'decisionTerm', 'issueId')
    },
  },

  '003-subjects': {
    async up(db) {
      await createTable(
        db,
        'subjectTerm',
        ['term', 'project', 'issueId'],
        'term text, project text, issueId text, issueKey text, created real',
      )
      await createIndex(db, 'subjectTerm', 'issueId')
    },
  },
}
