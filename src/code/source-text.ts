import { maskSecrets } from '../lib/secret-scan.ts'
import { definedName } from './definitions.ts'
import { termsOf } from './terms.ts'

/** Lines count from 1, and both ends are included. */
export interface LineRange {
  first: number
  last: number
}

/** A definition, or a part of a long one. */
export interface Passage extends LineRange {
  /** The definitions that it stands in, the innermost last. */
  names: string[]
  /** The line that starts the innermost definition. */
  definedAt: number | undefined
  terms: string[]
}

export interface Definition {
  name: string
  line: number
  indent: number
}

const MOST_PASSAGE_LINES = 30
const COMMENT_OR_ANNOTATION = /^\s*(\/\/|\/\*|\*|#|@|\[\w)/

/** The text of one file, and what is derived from it when it is first needed. */
export class SourceText {
  /** Unmasked, and so only for ranking. */
  readonly lines: string[]
  #definitions: Definition[] | undefined
  #passages: Passage[] | undefined
  #masked: Promise<string[]> | undefined

  constructor(text: string) {
    this.lines = text.replace(/\n$/, '').split('\n')
  }

  /** The whole file is scanned, since an excerpt may start in the middle of a key. */
  maskedLines(): Promise<string[]> {
    this.#masked ??= maskSecrets(this.lines.join('\n')).then((text) => text.split('\n'))
    return this.#masked
  }

  get definitions(): Definition[] {
    this.#definitions ??= this.lines.flatMap((text, at) => {
      const name = definedName(text)
      return name ? [{ name, line: at + 1, indent: text.search(/\S/) }] : []
    })
    return this.#definitions
  }

  /** Every line is in exactly one passage. */
  get passages(): Passage[] {
    this.#passages ??= this.#cutAtDefinitions()
    return this.#passages
  }

  #cutAtDefinitions(): Passage[] {
    const passages: Passage[] = []
    let enclosing: Definition[] = []
    let first = 1
    const cutBefore = (line: number) => {
      for (const range of evenParts({ first, last: line - 1 })) passages.push(this.#passage(range, enclosing))
      first = line
    }
    for (const definition of this.definitions) {
      const floor = enclosing.at(-1)?.line ?? 0
      let start = definition.line
      while (start - 1 > floor && COMMENT_OR_ANNOTATION.test(this.lines[start - 2] ?? '')) start -= 1
      cutBefore(start)
      enclosing = [...enclosing.filter(({ indent }) => indent < definition.indent), definition]
    }
    cutBefore(this.lines.length + 1)
    return passages
  }

  #passage(range: LineRange, enclosing: Definition[]): Passage {
    const terms = termsOf(this.lines.slice(range.first - 1, range.last).join('\n'))
    return { ...range, names: enclosing.map(({ name }) => name), definedAt: enclosing.at(-1)?.line, terms }
  }
}

function evenParts({ first, last }: LineRange): LineRange[] {
  const lines = last - first + 1
  const parts = Math.ceil(lines / MOST_PASSAGE_LINES)
  const startOf = (part: number) => first + Math.floor((lines * part) / parts)
  return Array.from({ length: parts }, (_, part) => ({ first: startOf(part), last: startOf(part + 1) - 1 }))
}
