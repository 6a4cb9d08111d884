// The entry to the code search. Git, the thread and the libraries are loaded at the first use.
import type { RepositoryConfig } from '../config/repository-schema.ts'
import type { CheckoutOptions, CodebasesOptions, OpenOptions, Repositories } from './repositories.ts'
import type { Checkout, Codebase } from './types.ts'

export type { RepositoryConfig } from '../config/repository-schema.ts'
export { isInMap } from './map.ts'
export type { Checkout, Codebase, CodeQuery, Excerpt } from './types.ts'

export interface Codebases {
  /** Never throws for a bad repository, but lists it in `unread`. */
  open(repositories: RepositoryConfig[], options?: OpenOptions): Promise<Codebase>
  /** Ends any fetch, and frees the indexes. */
  close(): Promise<void>
}

export function createCodebases(options: CodebasesOptions): Codebases {
  let loaded: Promise<Repositories> | undefined
  return {
    async open(repositories, openOptions = {}) {
      loaded ??= import('./repositories.ts').then(({ Repositories }) => new Repositories(options))
      return (await loaded).open(repositories, openOptions)
    },
    async close() {
      await (await loaded)?.close()
    },
  }
}

/** The files of a checkout or worktree that git does not ignore, as they are at each call. It needs no closing. */
export async function openCheckout(dir: string, options: CheckoutOptions = {}): Promise<Checkout> {
  return (await import('./repositories.ts')).openCheckout(dir, options)
}
