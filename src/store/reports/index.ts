// What the dashboard reads. Nothing here writes.
import type { Database } from '../tables.ts'
import { figureReports } from './figures.ts'
import { listReports } from './lists.ts'

export type Reports = ReturnType<typeof reports>

export const reports = (db: Database) => ({ ...figureReports(db), ...listReports(db) })
