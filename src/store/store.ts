import { alertStore } from './alerts.ts'
import { bulkStore } from './bulk.ts'
import { clockStore } from './clocks.ts'
import { decisionStore } from './decisions.ts'
import { issueStore } from './issues.ts'
import { ledger } from './ledger.ts'
import type { Queue } from './queue.ts'
import { referenceStore } from './references.ts'
import { runStore } from './runs.ts'
import { subjectStore } from './subjects.ts'
import type { Database } from './tables.ts'

export type Store = ReturnType<typeof createStore>

export const createStore = (db: Database, queue: Queue) => ({
  db,
  queue,
  issues: issueStore(db),
  decisions: decisionStore(db),
  subjects: subjectStore(db),
  bulk: bulkStore(db),
  references: referenceStore(db),
  ledger: ledger(db),
  runs: runStore(db),
  alerts: alertStore(db),
  clocks: clockStore(db),
})
