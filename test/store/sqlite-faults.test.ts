import { execFileSync } from 'node:child_process'
import { copyFileSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import Database from 'better-sqlite3'
import { sql } from 'kysely'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Fault } from '../../src/lib/errors.ts'
import { packageFile } from '../../src/lib/files.ts'
import { clockStore } from '../../src/store/clocks.ts'
import { openSqliteDatabase } from '../../src/store/sqlite-database.ts'
import { openSqliteQueue } from '../../src/store/sqlite-queue.ts'
import { HOUR, heldRuns, job, tempFolder } from './queue-rig.ts'

const fault = (text) => expect.objectContaining({ blame: 'database', message: expect.stringMatching(text) })

async function openTables(folder) {
  const { db, check } = await openSqliteDatabase(folder)
  onTestFinished(() => db.destroy())
  return { db, check, clocks: clockStore(db) }
}

/** Overwrites the first page of a table or an index, in a file that is closed. */
function damage(file, name) {
  const database = new Database(file)
  const page = database.prepare('SELECT rootpage FROM sqlite_master WHERE name = ?').pluck().get(name)
  const size = database.pragma('page_size', { simple: true })
  database.close()
  writeFileSync(file, readFileSync(file).fill(0xff, (page - 1) * size, page * size))
}

test('a full disk is a fault that names the remedy, and a wrong query is none', async () => {
  const folder = tempFolder(onTestFinished)
  const { db, check } = await openTables(folder)
  const addAlert = () =>
    db
      .insertInto('alert')
      .values({ cause: 'a', text: 'x'.repeat(100_000), sent: 0 })
      .execute()
  await sql`PRAGMA max_page_count = 1`.execute(db)
  await expect(addAlert()).rejects.toEqual(fault(/app\.db: database or disk is full.*free space/))
  await sql`PRAGMA max_page_count = 100000`.execute(db)
  await check()
  await addAlert()
  expect(readdirSync(folder).sort()).toEqual(['app.db', 'app.db-shm', 'app.db-wal'])
  for (const wrong of [addAlert(), sql`SELECT nonsense`.execute(db)]) {
    await expect(wrong).rejects.toSatisfy((error) => error instanceof Error && !(error instanceof Fault))
  }
})

test.skipIf(process.platform !== 'linux')('a disk that is full at the start is a fault, and not a mistake', () => {
  const queueModule = pathToFileURL(packageFile('dist/store/sqlite-queue.js'))
  const script = `import('${queueModule}').then((m) => m.openSqliteQueue(process.argv[1])).catch((e) => console.log(e.blame, e.message))`
  // With this limit no file may grow, as on a full disk.
  const command = ['-c', 'ulimit -f 0; exec "$@"', 'sh', process.execPath, '-e', script, tempFolder(onTestFinished)]
  expect(execFileSync('sh', command, { encoding: 'utf8' })).toMatch(/^database Cannot use .*queue\.db.*free space/)
})

test.each([
  ['moved away', (file) => renameSync(file, `${file}.damaged`), undefined],
  ['replaced by a backup', (file) => renameSync(`${file}.backup`, file), 7],
])('damaged tables are left as they are, and work again once they are %s', async (_name, mend, kept) => {
  const folder = tempFolder(onTestFinished)
  const file = join(folder, 'app.db')
  const before = await openSqliteDatabase(folder)
  await clockStore(before.db).set('firstRun', 7)
  await before.db.destroy()
  copyFileSync(file, `${file}.backup`)
  damage(file, 'clock')

  const { db, check, clocks } = await openTables(folder)
  const damaged = fault(/app\.db is damaged.*restore a backup, or move the file away/)
  await expect(clocks.get('firstRun')).rejects.toEqual(damaged)
  const bytes = readFileSync(file)
  await expect(db.deleteFrom('alert').execute()).rejects.toEqual(damaged)
  await expect(check()).rejects.toEqual(damaged)
  expect(readFileSync(file).equals(bytes)).toBe(true)
  mend(file)
  await check()
  expect(await clocks.get('firstRun')).toBe(kept)
})

test('a damaged queue refuses jobs, and takes them again once it is moved away', async () => {
  const folder = tempFolder(onTestFinished)
  const file = join(folder, 'queue.db')
  await openSqliteQueue(folder).stop(0)
  damage(file, 'sqlite_autoindex_job_1')
  const queue = openSqliteQueue(folder)
  onTestFinished(() => queue.stop(0))
  await expect(queue.push(job('A'))).rejects.toEqual(fault(/queue\.db is damaged/))
  const { handler, nth } = heldRuns()
  await queue.work(1, handler)
  await expect(queue.check()).rejects.toEqual(fault(/queue\.db is damaged/))
  renameSync(file, `${file}.damaged`)
  await queue.check()
  await queue.push(job('B'))
  expect((await nth(1)).job).toEqual(job('B'))
})

test.each([
  ['while it runs', false],
  ['between two starts', true],
])('jobs that a clock ahead has stored keep their delays when it is put right %s', async (_name, restart) => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const [folder, rightTime, starts] = [tempFolder(onTestFinished), Date.now(), {}]
  let queue = openSqliteQueue(folder)
  const stored = (write) => Promise.all([write, vi.advanceTimersByTimeAsync(1)])
  await stored(queue.schedule(job('earlier', rightTime), rightTime + 5 * HOUR))
  vi.setSystemTime(rightTime + 3 * HOUR)
  await stored(queue.push(job('webhook', Date.now())))
  await stored(queue.schedule(job('timer', Date.now()), Date.now() + HOUR))
  if (restart) await queue.stop(0)
  vi.setSystemTime(rightTime)
  if (restart) queue = openSqliteQueue(folder)

  const hoursTo = (time) => Math.round((time - rightTime) / HOUR)
  await queue.work(1, async ({ key, askedAt }) => {
    starts[key] = { asked: hoursTo(askedAt), started: hoursTo(Date.now()) }
  })
  await vi.advanceTimersByTimeAsync(6 * HOUR)
  expect(starts).toEqual({
    webhook: { asked: 0, started: 0 },
    timer: { asked: 1, started: 1 },
    earlier: { asked: 0, started: 5 },
  })
  await queue.stop(0)
})

test('a shared clock moves once per gap, and also back from the future', async () => {
  const { clocks } = await openTables(tempFolder(onTestFinished))
  const moves = []
  for (const at of [1000, 1050, 1100, 9000, 8950, 1200]) moves.push(await clocks.advance('sweepStarted', at, 100))
  expect([moves, await clocks.get('sweepStarted')]).toEqual([[true, false, true, true, false, true], 1200])
})
