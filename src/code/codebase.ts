import { messageOf } from '../lib/errors.ts'
import { clipLine } from './budget.ts'
import type { SnapshotKey } from './snapshot.ts'
import type { SearchThread } from './thread.ts'
import type { Codebase, Excerpt } from './types.ts'

export interface Source {
  name: string
  tokens: number
  /** `failure` says why the commit may not be the newest. */
  locate(): Promise<{ key: SnapshotKey; failure?: string | undefined }>
}

type Redact = (text: string) => string

interface Opened {
  name: string
  tokens: number
  key: SnapshotKey
  failure: string | undefined
}

/** Presents several repositories as one codebase. */
export async function openCodebase(sources: Source[], thread: SearchThread, redact: Redact): Promise<Codebase> {
  async function open({ name, tokens, locate }: Source): Promise<Opened> {
    const { key, failure } = await locate()
    await thread.run('checkSize', key)
    return { name, tokens, key, failure }
  }
  const results = await Promise.allSettled(sources.map(open))
  const opened = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []))
  const isSeveral = sources.length > 1

  /** The service's own secrets are known only on this thread. Long lines are cut last, lest a cut split a secret. */
  const finish = (name: string, excerpts: Excerpt[]): Excerpt[] =>
    excerpts.map((excerpt) => ({
      ...(isSeveral && { repository: name }),
      ...excerpt,
      text: redact(excerpt.text).split('\n').map(clipLine).join('\n'),
    }))

  return {
    commits: opened.flatMap(({ name, key }) => ('commit' in key ? [{ repository: name, commit: key.commit }] : [])),
    unread: sources.flatMap(({ name }, at) => {
      const result = results[at]
      return result?.status === 'rejected' ? [{ repository: name, reason: redact(messageOf(result.reason)) }] : []
    }),
    outdated: opened.flatMap(({ name, failure }) => (failure ? [{ repository: name, reason: redact(failure) }] : [])),

    async overview(query) {
      const parts = await Promise.all(
        opened.map(async ({ name, tokens, key }) => {
          const heading = isSeveral ? `Repository ${name}:\n` : ''
          const { map, excerpts } = await thread.run('overview', { key, query, tokens, heading })
          return { map: redact(map), excerpts: finish(name, excerpts) }
        }),
      )
      return { map: parts.map(({ map }) => map).join('\n\n'), excerpts: parts.flatMap(({ excerpts }) => excerpts) }
    },

    async look(items, shown, query) {
      if (opened.length === 0) return { excerpts: [], notFound: items }
      const repositories = opened.map(({ name, tokens, key }) => ({
        name,
        key,
        tokens: Math.floor(tokens / 2),
        shown: shown.filter(({ repository = name }) => repository === name),
      }))
      const { answers, notFound } = await thread.run('look', { items, repositories, query })
      return { excerpts: answers.flatMap(({ name, excerpts }) => finish(name, excerpts)), notFound }
    },
  }
}
