import { MOST_QUERY_CHARACTERS } from './query.ts'
import type { CodeFile, Snapshot } from './snapshot.ts'
import type { CodeQuery } from './types.ts'

/** A file that the issue names, with the lines that a stack trace or a link gives. */
export interface Mention {
  /** 1 if no other file fits the name, and less if several do. */
  certainty: number
  lines: number[]
}

const PATH_AND_LINE = /(?<![\w./\\@[\]-])([\w./\\@[\]-]{1,300}\.\w+)(?:(?::|#L|", line |\()(\d+))?/g
const MOST_NAMESAKES = 4

export function findMentions({ files }: Snapshot, { title, text }: CodeQuery): Map<CodeFile, Mention> {
  const byName = new Map<string, CodeFile[]>()
  for (const file of files.values()) {
    const name = file.path.slice(file.path.lastIndexOf('/') + 1)
    byName.set(name, byName.get(name) ?? [])
    byName.get(name)?.push(file)
  }
  const mentions = new Map<CodeFile, Mention>()
  for (const [, written = '', line] of `${title}\n${text}`.slice(0, MOST_QUERY_CHARACTERS).matchAll(PATH_AND_LINE)) {
    const parts = written.split(/[/\\]+/)
    const namesakes = byName.get(parts.at(-1) ?? '') ?? []
    const shared = namesakes.map(({ path }) => sharedEnd(path.split('/'), parts))
    const most = Math.max(...shared)
    const best = namesakes.filter((_, at) => shared[at] === most)
    // A path of which only the name fits is most likely that of another project's file.
    const isForeign = most === 1 && parts.length > 2 && best.every(({ path }) => path.includes('/'))
    if (isForeign || best.length > MOST_NAMESAKES) continue
    for (const file of best) {
      const { certainty = 0, lines = [] } = mentions.get(file) ?? {}
      mentions.set(file, {
        certainty: Math.max(certainty, 1 / best.length),
        lines: line ? [...lines, Number(line)] : lines,
      })
    }
  }
  return mentions
}

function sharedEnd(a: string[], b: string[]): number {
  let count = 0
  while (count < a.length && a.at(-1 - count) === b.at(-1 - count)) count += 1
  return count
}
