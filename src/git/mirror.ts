import { createHash } from 'node:crypto'
import { mkdir, rename, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { CREDENTIALS_HINT, holdsCredentials } from '../config/repository-schema.ts'
import { GitError, UnreadableRepository } from './mirror-command.ts'
import { explainFetchError } from './mirror-faults.ts'
import { fetchInto } from './mirror-fetch.ts'
import { withFileLock } from './mirror-lock.ts'
import { findCommit, type Revision } from './objects.ts'

export const MIRROR_LIMITS = {
  mostBytes: 2 * 2 ** 30,
  timeoutMs: 600_000,
  /** How long a caller waits for a fetch when an older commit is at hand. */
  patienceMs: 10_000,
}

export interface MirrorOptions {
  /** The folder that holds all mirrors. */
  folder: string
  url: string
  branch: string | undefined
  token: () => string | undefined
  /** Ends any fetch. */
  signal: AbortSignal
  limits: typeof MIRROR_LIMITS
}

/** With no commit to serve, a long `refresh` must not keep a mended repository unread. */
const LONGEST_RETRY_MS = 300_000
const TIP = 'refs/mirror/tip'
const NOT_IN_A_BRANCH_NAME = /[\s\p{Cc}:*?[\\^~]|\.\.|@\{/u
const DAMAGED =
  /corrupt|bad (object|tree|config)|missing (blob|tree)|is empty|unable to read|invalid shallow|cannot lock ref|unresolved delta/

/** A bare copy of one branch of a repository. Several processes may share it. */
export class Mirror {
  readonly #options: MirrorOptions
  readonly #gitDir: string
  /** Its time is that of the last good fetch by any process. */
  readonly #stampFile: string
  #update: { done: Promise<void>; patience: Promise<void> } | undefined
  #failure: { reason: string; at: number } | undefined

  constructor(options: MirrorOptions) {
    this.#options = options
    const name = createHash('sha256')
      .update(`${options.url}\n${options.branch ?? ''}`)
      .digest('hex')
      .slice(0, 16)
    this.#gitDir = join(options.folder, `${name}.git`)
    this.#stampFile = join(this.#gitDir, 'fetched')
  }

  /** The branch's commit, at most `refreshMs` old. If the fetch fails or is slow, `failure` says why it is older. */
  async latest(refreshMs: number): Promise<Revision & { failure: string | undefined }> {
    const gitDir = this.#gitDir
    let commit = await findCommit(gitDir, TIP)
    const isDue = commit
      ? !this.#failedWithin(refreshMs) && !(await this.#fetchedWithin(refreshMs))
      : !this.#failedWithin(Math.min(refreshMs, LONGEST_RETRY_MS))
    let isBehind = false
    if (isDue) {
      this.#update ??= this.#startUpdate(refreshMs)
      const { done, patience } = this.#update
      await (commit ? Promise.race([done, patience]) : done)
      isBehind = this.#update?.done === done
      commit = await findCommit(gitDir, TIP)
    }
    const failure = isBehind ? 'The fetch is slow, and is still running.' : await this.#currentFailure()
    if (!commit) throw new UnreadableRepository(failure ?? 'Its mirror was removed. The next call fetches it again.')
    return { gitDir, commit, failure }
  }

  /** A commit of any branch. The history is kept apart from the branch's mirror, which has none. */
  async at(name: string): Promise<Revision> {
    const gitDir = this.#gitDir.replace(/\.git$/, '-history.git')
    const fetchAndFind = async (refspec: string) => {
      await this.#fetch(gitDir, refspec, true)
      return findCommit(gitDir, name)
    }
    const fetchHistory = async () => {
      if (this.#failure && this.#failedWithin(LONGEST_RETRY_MS)) throw new UnreadableRepository(this.#failure.reason)
      return fetchAndFind('+refs/heads/*:refs/heads/*').catch((error) => {
        throw new UnreadableRepository(this.#noteFailure(error))
      })
    }
    // The commit of a pull request may be on no branch, and most servers give it out by its full id.
    const fetchAlone = async () =>
      /^[0-9a-f]{40}$/i.test(name) ? fetchAndFind(`${name}:refs/commits/${name}`).catch(() => undefined) : undefined
    const commit = await this.#locked(
      async () => (await findCommit(gitDir, name)) ?? (await fetchHistory()) ?? (await fetchAlone()),
    )
    if (!commit) throw noSuchCommit(name)
    return { gitDir, commit }
  }

  /** Resolves when no fetch is running. */
  async settled(): Promise<void> {
    await this.#update?.done
  }

  #startUpdate(refreshMs: number) {
    const done = this.#locked(() => this.#updateTip(refreshMs))
      .then(
        () => {
          this.#failure = undefined
        },
        (error) => void this.#noteFailure(error),
      )
      .finally(() => {
        this.#update = undefined
      })
    return { done, patience: sleep(this.#options.limits.patienceMs, undefined, { ref: false }) }
  }

  async #updateTip(refreshMs: number): Promise<void> {
    const gitDir = this.#gitDir
    const { branch } = this.#options
    if (branch && NOT_IN_A_BRANCH_NAME.test(branch)) {
      throw new UnreadableRepository(`"${branch}" is not a branch name. Correct repository.branch.`)
    }
    const remove = () => rm(gitDir, { recursive: true, force: true })
    if (!(await findCommit(gitDir, TIP))) await remove()
    // Another process may have fetched while this one waited for the lock.
    if (await this.#fetchedWithin(refreshMs)) return
    const refspec = `+${branch ? `refs/heads/${branch.replace(/^refs\/heads\//, '')}` : 'HEAD'}:${TIP}`
    try {
      await this.#fetch(gitDir, refspec, false)
    } catch (error) {
      if (!isDamage(error)) throw error
      // The old mirror may still be readable, so it stays until the new one is complete.
      await this.#fetch(`${gitDir}.new`, refspec, false)
      await remove()
      await rename(`${gitDir}.new`, gitDir)
    }
    await writeFile(this.#stampFile, `${new Date().toISOString()}\n`)
  }

  async #fetch(gitDir: string, refspec: string, withHistory: boolean): Promise<void> {
    const { url, token, signal, limits } = this.#options
    if (holdsCredentials(url)) throw new UnreadableRepository(`Its URL holds a secret: ${CREDENTIALS_HINT}.`)
    await fetchInto({ gitDir, url, refspec, withHistory, token: token(), signal, ...limits })
  }

  async #locked<T>(work: () => Promise<T>): Promise<T> {
    // The mirrors hold files that other users of this machine may have no right to.
    await mkdir(this.#options.folder, { recursive: true, mode: 0o700 })
    return withFileLock(`${this.#gitDir}.lock`, this.#options.signal, work)
  }

  async #currentFailure(): Promise<string | undefined> {
    // Another process may have had more luck since.
    if (this.#failure && (await this.#fetchedWithin(performance.now() - this.#failure.at))) this.#failure = undefined
    return this.#failure?.reason
  }

  #noteFailure(error: unknown): string {
    const { branch, token } = this.#options
    const reason = explainFetchError(error, branch, !!token())
    this.#failure = { reason, at: performance.now() }
    return reason
  }

  #failedWithin(ms: number): boolean {
    return !!this.#failure && performance.now() - this.#failure.at < ms
  }

  async #fetchedWithin(ms: number): Promise<boolean> {
    const stamp = await stat(this.#stampFile).catch(() => undefined)
    if (!stamp) return false
    const age = Date.now() - Math.floor(stamp.mtimeMs)
    // A stamp from the future means that the clock was set back, which must not stop the fetches.
    return age >= 0 && age < ms
  }
}

/** Lines that start with "remote:" tell of the server's copy, and not of ours. */
const isDamage = (error: unknown): boolean =>
  error instanceof GitError && DAMAGED.test(error.message) && !/^remote:|remote side/m.test(error.message)

export const noSuchCommit = (name: string) =>
  new UnreadableRepository(`It has no commit "${name}". Correct the commit.`)
