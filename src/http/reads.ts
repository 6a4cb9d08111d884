import { statusOf } from '../app/status.ts'
import type { Config } from '../config/schema.ts'
import type { Store } from '../store/store.ts'
import { type Query, readPage } from './dashboard/page.ts'

export type Reads = ReturnType<typeof createReads>

/** All that the routes read from the tables. Under `serve` it runs in the jobs' thread, where it delays no webhook. */
export const createReads = (config: Config, store: Store) => ({
  // Only plain data can go to another thread. The copy makes anything else fail in a single thread too.
  readPage: async (query: Query) => structuredClone(await readPage(config, store, query)),
  statusOf: (anyId: string) => statusOf(store, anyId),
  isUrgent: (key: string) => store.issues.isUrgent(key),
  countUnconfirmed: () => store.issues.countUnconfirmed(),
})
