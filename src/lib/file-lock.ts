import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import Database from 'better-sqlite3'

const RETRY_MS = 15

/**
 * Returns the function that releases the lock, or nothing if the lock is taken. SQLite uses the system's file lock,
 * which a killed process cannot leave behind.
 */
export function tryLock(file: string): (() => void) | undefined {
  mkdirSync(dirname(file), { recursive: true })
  const database = new Database(file, { timeout: 0 })
  try {
    database.exec('BEGIN EXCLUSIVE')
    return () => database.close()
  } catch (error) {
    database.close()
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') return undefined
    throw error
  }
}

/** Waits for the lock, and holds it during `work`. */
export async function withFileLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  let release = tryLock(file)
  while (!release) {
    await sleep(RETRY_MS)
    release = tryLock(file)
  }
  try {
    return await work()
  } finally {
    release()
  }
}
