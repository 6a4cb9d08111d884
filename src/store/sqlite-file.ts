import { existsSync, rmSync, writeFileSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { Fault, messageOf, UsageError } from '../lib/errors.ts'

// https://www.sqlite.org/rescode.html. Any other code means that our query is wrong.
const DAMAGED = /^SQLITE_(CORRUPT|NOTADB|IOERR_SHORT_READ)/
const DISK_TROUBLE = /^SQLITE_(FULL|IOERR|CANTOPEN|READONLY|PERM|BUSY|LOCKED|PROTOCOL|NOMEM)/
const NO_ROOM = /^(SQLITE_FULL|SQLITE_IOERR(?!_SHORT_READ)|ENOSPC|EDQUOT)/
/** A full disk often has room for one more small write, so it counts as full until this much fits. */
const SPARE_BYTES = 1024 * 1024

/**
 * An open SQLite file that outlives trouble with its disk. Once it is found damaged it is closed, so that nothing more
 * is written to it, and `check` opens it again when it has been mended or moved away.
 */
export class SqliteFile<Connection extends { database: Sqlite.Database }> {
  readonly #path: string
  readonly #reconnect: () => Connection | Promise<Connection>
  #connection: Connection
  #damage: Fault | undefined
  #diskFailed = false

  constructor(path: string, connection: Connection, reconnect: () => Connection | Promise<Connection>) {
    this.#path = path
    this.#connection = connection
    this.#reconnect = reconnect
  }

  get isDamaged(): boolean {
    return this.#damage !== undefined
  }

  /** Runs `work`. If the file or its disk is to blame for an error, that becomes a `Fault`. */
  use<T>(work: (connection: Connection) => T): T {
    if (this.#damage) throw this.#damage
    try {
      return work(this.#connection)
    } catch (error) {
      throw this.#explain(error)
    }
  }

  /** Rejects with a `Fault` while the file cannot be written. */
  async check(): Promise<void> {
    if (this.#damage) {
      if (existsSync(this.#path) && !isSound(this.#path)) throw this.#damage
      await this.#reopen()
    }
    if (this.#diskFailed) this.#requireSpareRoom()
    this.use(({ database }) => {
      // Pages that are kept in memory would hide damage to the file until the next start.
      database.pragma('shrink_memory')
      // Setting the version writes a page, even if the value stays the same.
      database.pragma(`user_version = ${database.pragma('user_version', { simple: true })}`)
    })
  }

  close(): void {
    this.#connection.database.close()
  }

  #explain(error: unknown): unknown {
    if (!(error instanceof Sqlite.SqliteError)) return error
    if (DAMAGED.test(error.code)) {
      const remedy = 'Stop the service and restore a backup, or move the file away to go on with an empty one.'
      this.#damage = new Fault('database', `${this.#path} is damaged: ${error.message}. ${remedy}`, { transient: true })
      this.close()
      return this.#damage
    }
    return DISK_TROUBLE.test(error.code) ? this.#noteDiskFault(error) : error
  }

  #noteDiskFault(error: unknown): Fault {
    this.#diskFailed = true
    return diskFault(this.#path, error)
  }

  async #reopen(): Promise<void> {
    try {
      this.#connection = await this.#reconnect()
      this.#damage = undefined
    } catch (error) {
      throw new Fault('database', messageOf(error), { transient: true })
    }
  }

  #requireSpareRoom(): void {
    const scratch = `${this.#path}-room`
    try {
      writeFileSync(scratch, Buffer.alloc(SPARE_BYTES))
      this.#diskFailed = false
    } catch (error) {
      throw this.#noteDiskFault(error)
    } finally {
      if (existsSync(scratch)) rmSync(scratch)
    }
  }
}

/** Why a file could not be opened. A full disk is no mistake of set-up, so a supervisor should start us again. */
export function explainOpenError(path: string, error: unknown): Error {
  if (error instanceof UsageError) return error
  if (NO_ROOM.test(Object(error).code)) return diskFault(path, error)
  const remedy = 'Check that dataDir is writable; if the file is damaged, restore a backup or move it away.'
  return new UsageError(`Cannot open ${path}: ${messageOf(error)}. ${remedy}`)
}

function diskFault(path: string, error: unknown): Fault {
  const remedy = 'Check that the disk that holds dataDir has free space, and can be written.'
  return new Fault('database', `Cannot use ${path}: ${messageOf(error)}. ${remedy}`, { transient: true })
}

function isSound(path: string): boolean {
  let database: Sqlite.Database | undefined
  try {
    database = new Sqlite(path, { fileMustExist: true, timeout: 0 })
    return database.pragma('integrity_check(1)', { simple: true }) === 'ok'
  } catch {
    return false
  } finally {
    database?.close()
  }
}
