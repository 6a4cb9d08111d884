import { setTimeout as sleep } from 'node:timers/promises'
import Database from 'better-sqlite3'
import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { Fault, UsageError } from '../../src/lib/errors.ts'
import { openPostgresQueue } from '../../src/store/postgres-queue.ts'
import { openSqliteQueue } from '../../src/store/sqlite-queue.ts'
import { hasPostgres, query, startPostgres } from '../support/postgres.ts'
import { drained, HOUR, heldRuns, job, startHolder, tempFolder, until, urgent } from './queue-rig.ts'

let postgres: Awaited<ReturnType<typeof startPostgres>>
beforeAll(async () => {
  if (hasPostgres) postgres = await startPostgres()
})
afterAll(() => postgres?.close())

const STORES = [
  {
    kind: 'SQLite',
    available: true,
    newPlace: tempFolder,
    open: async (folder) => openSqliteQueue(folder),
    outliveHeartbeat: () => {},
    markNewer: (folder) => new Database(`${folder}/queue.db`).exec('PRAGMA user_version = 99').close(),
  },
  {
    kind: 'PostgreSQL',
    available: hasPostgres,
    newPlace: () => postgres.freshDatabase(),
    open: (url) => openPostgresQueue(url, console.error),
    outliveHeartbeat: (url) => query(url, "UPDATE issue_triage_queue.job SET heartbeat_on = now() - interval '31s'"),
    markNewer: (url) => query(url, 'UPDATE issue_triage_queue.version SET version = version + 1'),
  },
]

for (const store of STORES) {
  describe.skipIf(!store.available).concurrent(`the queue on ${store.kind}`, () => {
    async function open({ onTestFinished }, existing?) {
      const place = existing ?? (await store.newPlace(onTestFinished))
      const queue = await store.open(place)
      onTestFinished(() => queue.stop(0))
      return { queue, place, ...heldRuns() }
    }

    test('after kill -9, the running and the waiting job both run', async (context) => {
      const place = await store.newPlace(context.onTestFinished)
      await (await startHolder(store.kind, place, context.onTestFinished)).kill()
      await store.outliveHeartbeat(place)
      const { queue, handler, runs, nth } = await open(context, place)
      await queue.work(2, handler)
      await nth(2)
      expect(runs.map((run) => run.job.key).sort()).toEqual(['running', 'waiting'])
      // The timer that the killed run had set must not keep the new run from setting an earlier one.
      expect(await queue.jobsOf('running')).toEqual([job('running')])
    })

    test('a job that throws runs again, each time after a longer wait', async (context) => {
      const { queue } = await open(context)
      const starts = []
      await queue.work(1, (job) => {
        if (starts.push({ job, at: Date.now() }) < 3) throw new Error('down')
      })
      await queue.push(job('A'))
      await drained(queue, 'A')
      expect(starts.map((start) => start.job)).toEqual([job('A'), job('A'), job('A')])
      expect(starts[2].at - starts[1].at).toBeGreaterThanOrEqual(2000)
    })

    test('pushes of a key become one job, the last', async (context) => {
      const { queue } = await open(context)
      await Promise.all(Array.from({ length: 30 }, (_, at) => queue.push(job('A', at))))
      await queue.push(job('A', 1.8e12, 'sweep'))
      expect(await queue.jobsOf('A')).toEqual([job('A', 1.8e12, 'sweep')])
      expect(await queue.jobsOf('B')).toEqual([])
    })

    test('a push during a run waits for that run, and holds up no other key', async (context) => {
      const { queue, handler, runs, nth } = await open(context)
      await queue.work(4, handler)
      await queue.push(job('A', 1))
      const first = await nth(1)
      await queue.push(job('A', 2))
      await queue.push(job('B'))
      expect((await nth(2)).job).toEqual(job('B'))
      expect(await queue.jobsOf('A')).toEqual([job('A', 1), job('A', 2)])
      expect(runs).toHaveLength(2)
      first.finish()
      expect((await nth(3)).job).toEqual(job('A', 2))
    })

    test('a scheduled job runs when it is due, and leaves a waiting job alone', async (context) => {
      const { queue, handler, nth } = await open(context)
      await queue.work(1, handler)
      await queue.schedule(job('later', 1), Date.now() + 1000 * HOUR)
      await queue.schedule(job('later', 2), Date.now())
      const dueAt = Date.now() + 200
      await queue.schedule(job('soon'), dueAt)
      expect((await nth(1)).job).toEqual(job('soon'))
      expect(Date.now()).toBeGreaterThanOrEqual(dueAt)
      expect(await queue.jobsOf('later')).toEqual([job('later', 1)])
    })

    test('a push pulls a far-off job forward', async (context) => {
      const { queue, handler, nth } = await open(context)
      await queue.work(1, handler)
      await queue.schedule(job('A', 1, 'timer'), Date.now() + HOUR)
      await queue.push(job('A', 2))
      expect((await nth(1)).job).toEqual(job('A', 2))
      expect(await queue.jobsOf('A')).toEqual([job('A', 2)])
    })

    test('the jobs due longest run first, and only due jobs are a backlog', async (context) => {
      const { queue } = await open(context)
      await queue.schedule(job('pulled forward'), Date.now() + HOUR)
      await queue.schedule(job('not due'), Date.now() + HOUR)
      await queue.schedule(job('second'), Date.now() - HOUR)
      await queue.schedule(job('first'), Date.now() - 2 * HOUR)
      await queue.push(job('pulled forward'))
      await queue.push(job('first'))
      expect(await queue.backlog()).toBe(3)
      const order = []
      await queue.work(1, async ({ key }) => void order.push(key))
      await until(async () => order.length === 3 && (await queue.backlog()) === 0)
      expect(order).toEqual(['first', 'second', 'pulled forward'])
    })

    test('due urgent jobs start first, and a job that is queued again stays urgent', async (context) => {
      const { queue, handler, runs, nth } = await open(context)
      await queue.schedule(job('oldest'), Date.now() - HOUR)
      await queue.schedule(urgent('not due'), Date.now() + HOUR)
      await queue.schedule(urgent('timer'), Date.now() + HOUR)
      for (const each of [job('timer'), job('pushed'), urgent('pushed'), job('scheduled'), job('marked')]) {
        await queue.push(each)
      }
      await queue.schedule(urgent('scheduled'), Date.now() + HOUR)
      await queue.push(urgent('fifth'))
      for (const key of ['marked', 'marked', 'unknown']) await queue.markUrgent(key)
      await queue.work(1, handler)
      await nth(5)
      const started = runs.map((run) => run.job).sort((a, b) => a.key.localeCompare(b.key))
      expect(started).toEqual(['fifth', 'marked', 'pushed', 'scheduled', 'timer'].map((key) => urgent(key)))
      for (const run of runs) run.finish()
      expect((await nth(6)).job).toEqual(job('oldest'))
      expect([await queue.jobsOf('not due'), await queue.jobsOf('unknown')]).toEqual([[urgent('not due')], []])
    })

    test('an urgent job starts while others fill every place, and stays urgent after a throw', async (context) => {
      const { queue, handler, nth } = await open(context)
      await queue.work(1, handler)
      for (const key of ['running', 'waiting', 'answer']) await queue.push(job(key))
      await nth(1)
      await queue.markUrgent('answer')
      const first = await nth(2)
      await queue.push(job('answer', 2))
      first.fail(new Error('down'))
      expect([first.job, (await nth(3)).job]).toEqual([urgent('answer'), urgent('answer', 2)])
    })

    test('as many jobs run at once as the concurrency allows', async (context) => {
      const { queue, handler, runs, nth } = await open(context)
      await queue.work(16, handler)
      await Promise.all(Array.from({ length: 20 }, (_, at) => queue.push(job(`K-${at}`))))
      await nth(16)
      await until(async () => (await queue.backlog()) === 4)
      expect(runs).toHaveLength(16)
      runs[0].finish()
      await nth(17)
    })

    test('when a job throws, it and the waiting job become one: the one due first', async (context) => {
      const { queue, handler, nth } = await open(context)
      await queue.work(1, handler)
      await queue.push(job('A', 1))
      const first = await nth(1)
      await queue.push(job('A', 2))
      first.fail(new Error('down'))
      const second = await nth(2)
      await queue.schedule(job('A', 3, 'timer'), Date.now() + HOUR)
      second.fail(new Error('down'))
      expect([second.job, (await nth(3)).job]).toEqual([job('A', 2), job('A', 2)])
      expect(await queue.jobsOf('A')).toEqual([job('A', 2)])
    })

    test('stop lets a job finish, takes no new one, and keeps what was stored meanwhile', async (context) => {
      const { queue, place, handler, runs, nth } = await open(context)
      await queue.work(2, handler)
      await queue.push(job('A'))
      const run = await nth(1)
      const stopped = queue.stop(HOUR)
      await queue.schedule(job('B'), Date.now() + 50)
      await sleep(100)
      expect([runs.length, run.signal.aborted]).toEqual([1, false])
      run.finish()
      await stopped
      const next = (await open(context, place)).queue
      expect([await next.jobsOf('A'), await next.jobsOf('B')]).toEqual([[], [job('B')]])
    })

    test('a job that outlasts the grace is aborted, and runs again even if it then returns', async (context) => {
      const { queue, place, handler, nth } = await open(context)
      await queue.work(2, handler)
      await queue.push(job('deaf'))
      await queue.push(job('returns'))
      const [deaf, returns] = [await nth(1), await nth(2)]
      returns.signal.addEventListener('abort', returns.finish)
      await queue.stop(10)
      expect([deaf.signal.aborted, returns.signal.aborted]).toEqual([true, true])
      const next = await open(context, place)
      await next.queue.work(2, next.handler)
      await next.nth(2)
      expect(next.runs.map((run) => run.job.key).sort()).toEqual(['deaf', 'returns'])
    })

    test('a stopped queue answers each call with a fault', async (context) => {
      const { queue } = await open(context)
      await queue.stop(0)
      await expect(queue.push(job('A'))).rejects.toThrow(Fault)
      await expect(queue.schedule(job('A'), 0)).rejects.toThrow(Fault)
      await expect(queue.jobsOf('A')).rejects.toThrow(Fault)
      await expect(queue.backlog()).rejects.toThrow(Fault)
    })

    test('a queue from a newer version is refused', async (context) => {
      const { queue, place } = await open(context)
      await queue.stop(0)
      await store.markNewer(place)
      const error = await store.open(place).catch((error) => error)
      expect(error).toBeInstanceOf(UsageError)
      expect(error.message).toContain('newer version')
    })

    test('in any order of calls, a key never overlaps itself and its last push runs', async (context) => {
      const { queue } = await open(context)
      const running = new Set()
      const overlaps = []
      const ran = new Set()
      await queue.work(3, async ({ key, askedAt }) => {
        if (running.has(key)) overlaps.push(key)
        running.add(key)
        ran.add(askedAt)
        await sleep(askedAt % 5)
        running.delete(key)
      })
      const KEYS = ['A', 'a', "it's $1", 'ЗАДАЧА-1']
      const step = fc.record({ key: fc.constantFrom(...KEYS), inMs: fc.option(fc.nat(10), { freq: 2 }) })
      let clock = 0
      const property = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 30 }), async (steps) => {
        const lastPush = new Map()
        for (const { key, inMs } of steps) {
          if (inMs === null) await queue.push(job(key, lastPush.set(key, ++clock).get(key)))
          else await queue.schedule(job(key, ++clock, 'timer'), Date.now() + inMs)
          expect((await queue.jobsOf(key)).length).toBeLessThanOrEqual(2)
        }
        await drained(queue, ...KEYS)
        expect([...lastPush.values()].filter((askedAt) => !ran.has(askedAt))).toEqual([])
        expect(overlaps).toEqual([])
      })
      await fc.assert(property, { seed: 4, numRuns: 20 })
    })
  })
}
