import { cpSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { expect, onTestFinished, test, vi } from 'vitest'
import { UsageError } from '../../src/lib/errors.ts'
import { packageFile } from '../../src/lib/files.ts'
import { openSqliteQueue } from '../../src/store/sqlite-queue.ts'
import { HOUR, job, startHolder, tempFolder } from './queue-rig.ts'

test('a second process on the same dataDir is refused, also before anything is written', async () => {
  const folder = tempFolder(onTestFinished)
  const holder = await startHolder('SQLite', folder, onTestFinished)
  expect(() => openSqliteQueue(folder)).toThrow(UsageError)
  expect(() => openSqliteQueue(folder)).toThrow(/in use by another.*DATABASE_URL/)
  await holder.kill()
  await openSqliteQueue(folder).stop(0)
  const idle = openSqliteQueue(folder)
  expect(() => openSqliteQueue(folder)).toThrow(/in use by another/)
  await idle.stop(0)
})

test('the waiting job of release 0.1 is kept, and can become urgent', async () => {
  const folder = tempFolder(onTestFinished)
  cpSync(packageFile('test/fixtures/v1/data'), folder, { recursive: true })
  const old = new Database(join(folder, 'queue.db'))
  const stored = old.prepare('SELECT key, cause, askedAt FROM job').get()
  old.close()
  const queue = openSqliteQueue(folder)
  expect(await queue.jobsOf(stored.key)).toEqual([stored])
  await queue.markUrgent(stored.key)
  expect(await queue.jobsOf(stored.key)).toEqual([{ ...stored, urgent: true }])
  await queue.stop(0)
})

test('a missing dataDir is made, for its owner alone', async () => {
  const folder = join(tempFolder(onTestFinished), 'var', 'data')
  await openSqliteQueue(folder).stop(0)
  expect(statSync(folder).mode & 0o777).toBe(0o700)
})

test('a damaged file is named, with the remedy', () => {
  const folder = tempFolder(onTestFinished)
  writeFileSync(join(folder, 'queue.db'), 'not a database'.repeat(100))
  expect(() => openSqliteQueue(folder)).toThrow(/Cannot open .*queue\.db.*move it away/)
})

test('a job that keeps failing is tried every five minutes, and never dropped', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const queue = openSqliteQueue(tempFolder(onTestFinished))
  const starts = []
  await queue.work(1, async () => {
    starts.push(Date.now())
    throw new Error('down')
  })
  await Promise.all([queue.push(job('A')), vi.advanceTimersByTimeAsync(2 * HOUR)])
  const waits = starts.slice(1).map((at, index) => Math.round((at - starts[index]) / 1000))
  expect(waits).toEqual([1, 2, 4, 8, 16, 32, 64, 128, 256, ...Array(22).fill(300)])
  expect(await queue.jobsOf('A')).toEqual([job('A')])
  await queue.stop(0)
})
