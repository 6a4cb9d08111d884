import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import type { Repository } from '../../git/repository.ts'
import { UsageError } from '../../lib/errors.ts'

/** One run at a time in a checkout. SQLite takes the system's file lock, which a killed process cannot leave behind. */
export async function withLock<T>({ root, privateDir }: Repository, work: () => Promise<T>): Promise<T> {
  mkdirSync(privateDir, { recursive: true })
  const lock = new Database(join(privateDir, 'lock'), { timeout: 0 })
  try {
    take(lock, root)
    return await work()
  } finally {
    lock.close()
  }
}

function take(lock: Database.Database, root: string): void {
  try {
    lock.exec('BEGIN EXCLUSIVE')
  } catch (error) {
    if (!(error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY')) throw error
    throw new UsageError(`Another run is working in ${root}. Wait for it, or use another checkout.`)
  }
}
