import { realpath } from 'node:fs/promises'
import { resolve } from 'node:path'
import { DEFAULT_TOKENS, isLocalPath, type RepositoryConfig } from '../config/repository-schema.ts'
import type { Secrets } from '../config/secrets.ts'
import { MIRROR_LIMITS, Mirror, noSuchCommit } from '../git/mirror.ts'
import { GitError, git, UnreadableRepository } from '../git/mirror-command.ts'
import { findCommit, type Revision } from '../git/objects.ts'
import { oneLine } from '../lib/text.ts'
import { openCodebase } from './codebase.ts'
import { SearchThread } from './thread.ts'
import type { Checkout, Codebase } from './types.ts'

export interface CodebasesOptions {
  dataDir: string
  secrets: Pick<Secrets, 'get' | 'redact'>
}

export interface OpenOptions {
  /** Read this commit, and not the branch's newest. */
  commit?: string | undefined
}

export interface CheckoutOptions {
  tokens?: number | undefined
  exclude?: string[] | undefined
  redact?: ((text: string) => string) | undefined
}

/** Finds the commit to read for each configured repository. */
export class Repositories {
  readonly #options: CodebasesOptions
  readonly #mirrors = new Map<string, Mirror>()
  readonly #closing = new AbortController()
  readonly #thread = new SearchThread()

  constructor(options: CodebasesOptions) {
    this.#options = options
  }

  open(repositories: RepositoryConfig[], { commit }: OpenOptions): Promise<Codebase> {
    const names = distinctNames(repositories.map(({ url }) => shortName(url)))
    const sources = repositories.map((repository, at) => ({
      tokens: repository.tokens,
      name: names[at] as string,
      locate: async () => {
        const { failure, ...revision } = await this.#findRevision(repository, commit)
        return { key: { ...revision, exclude: repository.exclude }, failure }
      },
    }))
    return openCodebase(sources, this.#thread, this.#options.secrets.redact)
  }

  async close(): Promise<void> {
    this.#closing.abort(new UnreadableRepository('The program stopped during the fetch.'))
    await Promise.all([...this.#mirrors.values()].map((mirror) => mirror.settled()))
    await this.#thread.close()
  }

  #findRevision(
    { url, branch, refresh }: RepositoryConfig,
    commit: string | undefined,
  ): Promise<Revision & { failure?: string | undefined }> {
    if (!commit) return this.#mirrorOf(url, branch).latest(refresh)
    // A commit never changes, so there is no need to copy the history of a local repository.
    return isLocalPath(url) ? revisionInFolder(url, commit) : this.#mirrorOf(url, undefined).at(commit)
  }

  #mirrorOf(address: string, branch: string | undefined): Mirror {
    const { dataDir, secrets } = this.#options
    const url = isLocalPath(address) ? resolve(address) : address
    const key = JSON.stringify([url, branch])
    const mirror =
      this.#mirrors.get(key) ??
      new Mirror({
        folder: resolve(dataDir, 'mirrors'),
        url,
        branch,
        token: () => secrets.get('GIT_TOKEN'),
        signal: this.#closing.signal,
        limits: MIRROR_LIMITS,
      })
    this.#mirrors.set(key, mirror)
    return mirror
  }
}

/** Nobody closes a checkout, so this thread ends by itself when it has been idle. */
const checkoutThread = new SearchThread({ idleMs: 120_000 })

export async function openCheckout(dir: string, options: CheckoutOptions): Promise<Checkout> {
  const { tokens = DEFAULT_TOKENS, exclude = [], redact = (text) => text } = options
  const key = { workTree: await realpath(dir), exclude }
  const source = { name: shortName(key.workTree), tokens, locate: async () => ({ key }) }
  return {
    ...(await openCodebase([source], checkoutThread, redact)),
    async read(path) {
      const text = await checkoutThread.run('read', { key, path })
      return text && redact(text)
    },
  }
}

async function revisionInFolder(dir: string, name: string): Promise<Revision> {
  const gitDir = await git(['-C', resolve(dir), 'rev-parse', '--absolute-git-dir']).catch((error) => {
    if (!(error instanceof GitError)) throw error
    throw new UnreadableRepository(`There is no git repository at that path. Check it. (${oneLine(error.message)})`)
  })
  const commit = await findCommit(gitDir, name)
  if (!commit) throw noSuchCommit(name)
  return { gitDir, commit }
}

/** The last part of the path, which tells nothing of the host, the login or the local folders. */
function shortName(url: string): string {
  const path = isLocalPath(url) ? url : url.replace(/^([\w+]+:\/\/[^/]*|[^/]*:)/, '').replace(/[?#].*/, '')
  const name = path
    .replace(/\/*(\.git)?\/*$/, '')
    .split('/')
    .at(-1)
  return name?.replace(/[^\p{L}\p{N}._-]+/gu, '-') || 'repository'
}

const distinctNames = (names: string[]): string[] =>
  names.map((name, at) => (names.indexOf(name) === at ? name : `${name}-${at + 1}`))
