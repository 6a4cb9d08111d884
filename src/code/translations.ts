// An issue quotes the interface, while the code names the keys of its texts. Translation files join the two.
import { scoreLine } from './passages.ts'
import type { Weights } from './query.ts'
import type { SourceText } from './source-text.ts'
import { pathTerm, termsOf } from './terms.ts'

const MOST_ENTRIES = 8
const KEY_WEIGHT = 1.5

/** In XML, in gettext (whose key is the English text), and in JSON, YAML, properties and the like. */
const KEY = /\b(?:name|id)="([^"]+)"|^msgid "(.+)"|^\s*["']?([\w.-]+)["']?\s*[:=]/

const keyIn = (line: string): string | undefined => KEY.exec(line)?.slice(1).find(Boolean)
const indentOf = (line: string): number => line.search(/\S/)

/** The key of the text on a line, and the keys of the sections around it. */
function keysAt(lines: string[], at: number): string[] {
  const keys: string[] = []
  let indent = Number.POSITIVE_INFINITY
  for (let above = at; above >= 0 && indent > 0; above -= 1) {
    const line = lines[above] ?? ''
    const key = indentOf(line) < indent && keyIn(line)
    if (!key) continue
    keys.push(key)
    indent = indentOf(line)
  }
  return keys
}

/** The terms in the keys of the texts that match best. */
export function weighKeys({ lines }: SourceText, weights: Weights): Weights {
  const best = lines
    .map((line, at) => ({ at, score: scoreLine(line, weights) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_ENTRIES)
  const shares: Weights = new Map()
  for (const { at, score } of best) {
    const share = score / (best[0]?.score ?? score)
    for (const term of new Set(termsOf(keysAt(lines, at).join(' ')))) {
      for (const each of [term, pathTerm(term)]) shares.set(each, (shares.get(each) ?? 0) + share)
    }
  }
  return new Map([...shares].map(([term, share]) => [term, KEY_WEIGHT * Math.sqrt(share)]))
}
