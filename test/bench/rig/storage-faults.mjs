// Faults of the disk, the database and the clock. Each begins the fault, runs `during`, and ends it.
import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { renameSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createServer, listen } from '../../../dist/demo/sandbox/http.js'
import { loadPostgres } from './support.mjs'
import { atMost } from './table.mjs'
import { until } from './timing.mjs'

const BRIEF_FAULT_MS = 3000
const WAITING = { limitMs: 60_000, everyMs: 100 }

const clockAhead = {
  async inject({ servers }, during) {
    for (const server of servers) server.setClockAhead(3 * 3_600_000)
    await during()
    for (const server of servers) server.setClockAhead(0)
  },
}

/** Needs `prlimit`. A process that may not write past a file's first byte meets what it would on a full disk. */
const fullDisk = {
  lasting: true,
  async inject({ servers: [{ pid }] }, during) {
    execFileSync('prlimit', [`--pid=${pid}`, '--fsize=1:'])
    await during()
    execFileSync('prlimit', [`--pid=${pid}`, '--fsize=unlimited:'])
  },
}

/** The tables are overwritten in place. Then the file is moved away, as the alert advises. */
const damagedTables = {
  lasting: true,
  async inject({ world }, during) {
    const file = join(world.folder, 'data', 'app.db')
    for (const each of [file, `${file}-wal`]) writeFileSync(each, randomBytes(statSync(each).size), { flag: 'r+' })
    await during()
    renameSync(file, `${file}.damaged`)
  },
}

export const EMBEDDED_FAULTS = [fullDisk, clockAhead, damagedTables]

/** `url` is the service's database on the server `postgres`. */
export async function postgresFaults(postgres, url) {
  const { query } = await loadPostgres()
  const name = url.split('/').at(-1)
  async function setReadOnly(value) {
    await query(postgres.url, `ALTER DATABASE ${name} SET default_transaction_read_only = ${value}`)
    await query(postgres.url, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}'`)
  }
  const restart = { inject: (_run, during) => postgres.whileDown(during) }
  // What a managed database does when its disk is full.
  const readOnly = {
    lasting: true,
    async inject(_run, during) {
      await setReadOnly('on')
      await during()
      await setReadOnly('off')
    },
  }
  return [restart, clockAhead, readOnly]
}

/** Takes the service's alerts at `alertUrl`, injects faults, and judges how each lasting one was reported. */
export async function startStorageJudge() {
  const alerts = []
  const channel = createServer()
  channel.post('/', ({ body }) => ({ count: alerts.push(body.text) }))
  const counts = { injected: 0, unshown: 0, badlyAlerted: 0 }
  const allAnswer = async (servers, status) =>
    (await Promise.all(servers.map(({ url }) => fetch(`${url}/readyz`)))).every((reply) => reply.status === status)
  const happens = (what, check) => until(what, check, WAITING).catch((error) => console.error(error.message))

  async function injectLasting(run, fault) {
    const { servers } = run
    const earlier = alerts.length
    const count = (pattern) => alerts.slice(earlier).filter((text) => pattern.test(text)).length
    const [stopped, recovered] = [/^issue-triage: Triage has stopped/, /Recovered.*(dataDir|\.db|DATABASE_URL)/]
    await fault.inject(run, async () => {
      if (!(await happens('/readyz to be 503', () => allAnswer(servers, 503)))) counts.unshown++
      await happens('an alert', () => count(stopped) >= servers.length)
    })
    await happens('an alert of the recovery', () => count(recovered) >= servers.length)
    if (count(stopped) !== servers.length || count(recovered) !== servers.length) counts.badlyAlerted++
  }

  return {
    alertUrl: await listen(channel),
    close: () => channel.close(),
    /** Returns once every instance is ready again. */
    async inject(run, fault) {
      counts.injected++
      await (fault.lasting ? injectLasting(run, fault) : fault.inject(run, () => sleep(BRIEF_FAULT_MS)))
      await until('the service to be ready again', () => allAnswer(run.servers, 200), WAITING)
    },
    rows: () => [
      { figure: 'Lasting storage faults that `/readyz` did not show', value: counts.unshown, goal: atMost(0) },
      { figure: 'Lasting storage faults without one alert per instance', value: counts.badlyAlerted, goal: atMost(0) },
      { figure: 'Faults of storage and the clock', value: counts.injected },
    ],
  }
}
