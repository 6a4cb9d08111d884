import { existsSync, readdirSync } from 'node:fs'
import { chown, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { execa } from 'execa'
import pg from 'pg'
import { freePort } from './free-port.ts'

const NOBODY = 65534
// Debian keeps the server's programs off the PATH, in a folder per major version.
const DEBIAN = '/usr/lib/postgresql'
const debianVersions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : []
const folders = [...debianVersions.map((version) => join(DEBIAN, version, 'bin')), ...process.env.PATH.split(delimiter)]
const bin = folders.find((folder) => existsSync(join(folder, 'initdb')))

/** For `describe.skipIf(!hasPostgres)`. */
export const hasPostgres = Boolean(bin)
if (!hasPostgres) process.stderr.write('Skipping the PostgreSQL tests: initdb is not installed.\n')

/** Runs SQL on a connection of its own, and returns the rows. */
export async function query(url, sql) {
  const client = new pg.Client(url)
  await client.connect()
  try {
    return (await client.query(sql)).rows
  } finally {
    await client.end()
  }
}

/** A throwaway server on loopback. `freshDatabase()` gives the URL of a new, empty database on it. */
export async function startPostgres() {
  const folder = await mkdtemp(join(tmpdir(), 'triage-postgres-'))
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {}
  if (user.uid) await chown(folder, user.uid, user.gid)
  const run = (program, ...args) => execa(join(bin, program), ['-D', 'data', ...args], { cwd: folder, ...user })
  const port = await freePort()
  const settings = `-p ${port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off -c max_connections=300`
  const start = () => run('pg_ctl', '-l', 'server.log', '-o', settings, 'start')
  const stop = () => run('pg_ctl', '-m', 'immediate', 'stop')

  await run('initdb', '-U', 'triage', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync')
  await start()
  const urlOf = (database) => `postgres://triage@127.0.0.1:${port}/${database}`
  let databases = 0
  return {
    url: urlOf('postgres'),
    async freshDatabase() {
      const name = `test_${++databases}`
      await query(urlOf('postgres'), `CREATE DATABASE ${name}`)
      return urlOf(name)
    },
    /** Crashes the server, runs `work`, and starts it again on the same data. */
    async whileDown(work) {
      await stop()
      try {
        await work()
      } finally {
        await start()
      }
    },
    async close() {
      await stop()
      await rm(folder, { recursive: true })
    },
  }
}
