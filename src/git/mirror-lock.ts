import { setTimeout as sleep } from 'node:timers/promises'
import Database from 'better-sqlite3'

const POLL_MS = 100

/**
 * Runs `work` while no other process does so for the same file. Node has no file locks, but SQLite takes one from the
 * operating system, which frees it even after `kill -9`.
 */
export async function withFileLock<T>(file: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const lock = new Database(file, { timeout: 0 })
  try {
    while (!tryToTake(lock)) {
      await sleep(POLL_MS)
      signal.throwIfAborted()
    }
    return await work()
  } finally {
    lock.close()
  }
}

function tryToTake(lock: Database.Database): boolean {
  try {
    lock.exec('BEGIN IMMEDIATE')
    return true
  } catch (error) {
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') return false
    throw error
  }
}
