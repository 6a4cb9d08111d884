import { execFileSync } from 'node:child_process'
import { chmodSync, chownSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { sql } from 'kysely'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { Fault, UsageError } from '../../src/lib/errors.ts'
import { openPostgresDatabase } from '../../src/store/postgres-database.ts'
import { openPostgresQueue } from '../../src/store/postgres-queue.ts'
import { freePort } from '../support/free-port.ts'
import { hasPostgres, query, startPostgres } from '../support/postgres.ts'
import { drained, heldRuns, job, until, urgent } from './queue-rig.ts'

const failureOf = (url) => openPostgresQueue(url, () => {}).catch((error) => error)

async function open({ onTestFinished }, url, onError = console.error) {
  const queue = await openPostgresQueue(url, onError)
  onTestFinished(() => queue.stop(0))
  return queue
}

/** Gives the server a certificate for `localhost` that no public CA has signed, and returns its file. */
async function turnTlsOn(url) {
  const [{ data_directory: folder }] = await query(url, 'SHOW data_directory')
  const [key, certificate] = [join(folder, 'server.key'), join(folder, 'server.crt')]
  const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=localhost'.split(' ')
  execFileSync('openssl', [...request, '-keyout', key, '-out', certificate], { stdio: 'ignore' })
  chownSync(key, statSync(folder).uid, statSync(folder).gid)
  chmodSync(key, 0o600)
  await query(url, 'ALTER SYSTEM SET ssl = on')
  await query(url, 'SELECT pg_reload_conf()')
  return certificate
}

test('an unreachable database is named, without its password', async () => {
  const error = await failureOf(`postgres://triage:hunter2hunter2@localhost:${await freePort()}/triage`)
  expect(error).toBeInstanceOf(Fault)
  expect(error).toMatchObject({ blame: 'database', transient: true })
  expect(error.message).toMatch(/DATABASE_URL: .*ECONNREFUSED.*Check that PostgreSQL is running/)
  expect(inspect(error)).not.toContain('hunter2')
})

test.each(['host=db password=hunter2', 'mysql://triage:hunter2@db/triage', 'postgres://triage:hunter2#1@db/triage'])(
  'a malformed DATABASE_URL is a usage error: %s',
  async (url) => {
    const error = await failureOf(url)
    expect(error).toBeInstanceOf(UsageError)
    expect(error.message).toContain('DATABASE_URL must look like')
    expect(inspect(error)).not.toContain('hunter2')
  },
)

describe.skipIf(!hasPostgres).concurrent('on a real PostgreSQL', () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>
  beforeAll(async () => {
    postgres = await startPostgres()
  })
  afterAll(() => postgres.close())

  test('a job that another replica took over gets its signal aborted', async (context) => {
    const url = await postgres.freshDatabase()
    const queue = await open(context, url)
    const { handler, nth } = heldRuns()
    await queue.work(1, handler)
    await queue.push(job('A'))
    const { signal, finish } = await nth(1)
    await query(url, 'UPDATE issue_triage_queue.job SET retry_count = retry_count + 1')
    await until(() => signal.aborted)
    finish()
    await queue.stop(1000)
    expect(await query(url, 'SELECT state FROM issue_triage_queue.job')).toEqual([{ state: 'active' }])
  })

  test('the rows of release 0.1 keep their order, and can become urgent', async (context) => {
    const url = await postgres.freshDatabase()
    const queue = await open(context, url)
    for (const [key, priority] of Object.entries({ newer: 94_000_000, older: 94_000_060, answer: 93_000_000 })) {
      const data = JSON.stringify({ job: job(key), failures: 0 })
      await query(
        url,
        `INSERT INTO issue_triage_queue.job (name, policy, singleton_key, priority, data)
         VALUES ('triage', 'stately', '${key}', ${priority}, '${data}')`,
      )
    }
    await queue.markUrgent('answer')
    const order = []
    await queue.work(1, async (started) => void order.push(started))
    await until(() => order.length === 3)
    expect(order.filter((started) => !started.urgent)).toEqual([job('older'), job('newer')])
    expect(order).toContainEqual(urgent('answer'))
  })

  test('a wrong user, database or grant gets its own remedy', async () => {
    await query(postgres.url, 'CREATE ROLE guest LOGIN')
    const messageFor = async (part, other) => (await failureOf(postgres.url.replace(part, other))).message
    expect(await messageFor('triage@', 'stranger@')).toContain('Check the user and the password')
    expect(await messageFor(/postgres$/, 'missing')).toContain('Create the database')
    expect(await messageFor('triage@', 'guest@')).toContain('owner of the database')
  })

  test("a managed database's URL gets in, or is told how to", async () => {
    const url = await postgres.freshDatabase()
    const outcomeOf = (settings, base = url) =>
      openPostgresDatabase(`${base}?${settings}`).then(
        ({ db }) => db.destroy().then(() => 'connected'),
        (error) => error.message,
      )
    expect(await outcomeOf('sslmode=require')).toContain('sslmode=disable')
    const ca = await turnTlsOn(postgres.url)
    await until(async () => (await outcomeOf('sslmode=no-verify')) === 'connected')
    const byName = url.replace('127.0.0.1', 'localhost')
    for (const settings of ['sslmode=require', 'sslmode=verify-full&sslrootcert=system']) {
      expect(await outcomeOf(settings, byName)).toMatch(/self-signed.*sslrootcert=.*sslmode=no-verify/)
    }
    expect(await outcomeOf(`sslmode=require&sslrootcert=${ca}`, byName)).toBe('connected')
    expect(await outcomeOf('uselibpqcompat=true&sslmode=require')).toBe('connected')
    expect(await outcomeOf(`sslmode=require&sslrootcert=${ca}.missing`)).toContain('Check the files')
  })

  test('a read-only or damaged database fails the checks until it is mended, but no wrong query does', async (context) => {
    const url = await postgres.freshDatabase()
    const [queue, tables] = [await open(context, url, () => {}), await openPostgresDatabase(url)]
    context.onTestFinished(() => tables.db.destroy())
    const problems = () => Promise.all([queue, tables].map((each) => each.check().catch((error) => error.message)))
    async function setReadOnly(value) {
      const name = url.split('/').at(-1)
      await query(postgres.url, `ALTER DATABASE ${name} SET default_transaction_read_only = ${value}`)
      await query(postgres.url, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}'`)
    }
    await setReadOnly('on')
    await until(async () => (await problems()).every((problem) => problem?.includes('primary server')))
    await setReadOnly('off')
    await until(async () => (await problems()).every((problem) => problem === undefined))
    expect(await query(url, 'SELECT id FROM issue_triage_queue.job')).toEqual([])

    // A fault of one table shows once a query has met it, and the check leaves no row behind.
    await query(url, 'ALTER TABLE spend RENAME TO lost')
    await expect(tables.db.insertInto('spend').values({ day: 'today', usd: 1 }).execute()).rejects.toThrow(Fault)
    expect(await problems()).toEqual([undefined, expect.stringContaining('Restore a backup')])
    await query(url, 'ALTER TABLE lost RENAME TO spend')
    expect([await problems(), await query(url, 'SELECT * FROM spend')]).toEqual([[undefined, undefined], []])
    await expect(sql`SELECT nonsense`.execute(tables.db)).rejects.toSatisfy((error) => error.code === '42703')
  })

  test("jobs keep their delays when the database's clock was ahead", async (context) => {
    const url = await postgres.freshDatabase()
    const queue = await open(context, url)
    await queue.push(job('webhook'))
    await queue.schedule(job('timer'), Date.now() + 60_000)
    const shift = "start_after = start_after + interval '3h', created_on = created_on + interval '3h'"
    await query(url, `UPDATE issue_triage_queue.job SET ${shift}`)
    await query(url, "UPDATE issue_triage_queue.queue SET monitor_claim_on = now() + interval '3h'")
    await queue.check()
    const minutes = 'round(extract(epoch FROM start_after - now()) / 60)::int AS minutes'
    const waits = await query(url, `SELECT ${minutes} FROM issue_triage_queue.job ORDER BY 1`)
    expect(waits).toEqual([{ minutes: 0 }, { minutes: 1 }])
    expect(await query(url, 'SELECT name FROM issue_triage_queue.queue WHERE monitor_claim_on > now()')).toEqual([])
  })

  test('replicas that start at once share the work on few connections, and never overlap', async (context) => {
    const url = await postgres.freshDatabase()
    const replicas = await Promise.all([1, 2, 3].map(() => open(context, url)))
    const keys = Array.from({ length: 20 }, (_, at) => `K-${at}`)
    const [running, busyReplicas, overlaps, lastRun] = [new Set(), new Set(), [], new Map()]
    for (const queue of replicas) {
      await queue.work(16, async ({ key, askedAt }) => {
        if (running.has(key)) overlaps.push(key)
        running.add(key)
        busyReplicas.add(queue)
        lastRun.set(key, askedAt)
        await sleep(20)
        running.delete(key)
      })
    }
    for (const round of [1, 2, 3, 4, 5]) {
      await Promise.all(keys.flatMap((key) => replicas.map((queue) => queue.push(job(key, round)))))
    }
    const others = 'SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()'
    expect((await query(url, `${others} AND backend_type = 'client backend'`)).length).toBeLessThanOrEqual(15)
    await drained(replicas[0], ...keys)
    expect(overlaps).toEqual([])
    expect([...lastRun.values()]).toEqual(keys.map(() => 5))
    expect(busyReplicas.size).toBeGreaterThan(1)
  })

  test('a job is kept after a thousand throws and a thousand lost claims', async (context) => {
    const url = await postgres.freshDatabase()
    const queue = await open(context, url)
    await queue.push(job('A'))
    await query(url, `UPDATE issue_triage_queue.job SET retry_count = 1000, data = data || '{"failures": 1000}'`)
    const { handler, nth } = heldRuns()
    await queue.work(1, handler)
    await nth(1)
    await queue.stop(0)
    const next = await open(context, url)
    await next.work(1, handler)
    ;(await nth(2)).fail(new Error('down'))
    await next.stop(5000)
    const wait =
      "SELECT round(extract(epoch FROM start_after - created_on) / 60)::int AS minutes, data->'failures' AS n"
    expect(await query(url, `${wait} FROM issue_triage_queue.job WHERE state < 'active'`)).toEqual([
      { minutes: 5, n: 1001 },
    ])
  })

  test('a crash of the database is reported, and work goes on when it is back', async (context) => {
    const own = await startPostgres()
    context.onTestFinished(own.close)
    const errors = []
    const queue = await open(context, own.url, (error) => errors.push(error))
    const { handler, nth } = heldRuns()
    await queue.work(4, handler)
    await queue.schedule(job('before'), Date.now() + 1500)
    const { db, check } = await openPostgresDatabase(own.url)
    context.onTestFinished(() => db.destroy())
    const cutOff = sql`SELECT pg_sleep(60)`.execute(db).catch((error) => error)
    await own.whileDown(async () => {
      expect(await cutOff).toMatchObject({ blame: 'database', transient: true })
      await expect(check()).rejects.toThrow(Fault)
      await expect(queue.check()).rejects.toThrow(Fault)
      await expect(queue.push(job('during'))).rejects.toMatchObject({ blame: 'database', transient: true })
      await until(() => errors.some((error) => error.message.includes('ECONNREFUSED')))
    })
    expect((await nth(1)).job).toEqual(job('before'))
    await check()
    await queue.push(job('after'))
    expect((await nth(2)).job).toEqual(job('after'))
    expect(errors.every((error) => error instanceof Fault)).toBe(true)
  })
})
