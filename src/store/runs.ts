import { randomUUID } from 'node:crypto'
import { storable } from './issues.ts'
import type { Database, Tables } from './tables.ts'

/** What answers "why didn't it ask?". */
export interface RunNotes {
  /** Such as `create question` or `edit ready`. */
  writes: string[]
  unread: string[]
  /** How many comments, files and linked issues were restricted or foreign. */
  leftOut: number
  belowThreshold: { question: string; risk: number }[]
}

export type Run = Omit<Tables['run'], 'id' | 'notes'> & { notes: RunNotes }

export const runStore = (db: Database) => ({
  add: (run: Run) =>
    db
      .insertInto('run')
      .values({ ...run, id: randomUUID(), reason: storable(run.reason), notes: JSON.stringify(run.notes) })
      .execute(),

  prune: (before: number) => db.deleteFrom('run').where('at', '<', before).execute(),
})
