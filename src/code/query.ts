import { countTerms, definitionTerm, pathTerm, wordsOf } from './terms.ts'
import type { CodeQuery } from './types.ts'

/** The weight of each term. */
export type Weights = Map<string, number>

/** The start of an issue says what it is about, and a long log after it must not slow the search. */
export const MOST_QUERY_CHARACTERS = 20_000
const TITLE_WEIGHT = 3
/** In a part with more terms, each counts for less, so that a pasted log does not drown the title. */
const USUAL_TERMS = 30
// What it counts that a file defines a word, if the word is written as code or if it is not.
const CODE_NAME_WEIGHT = 2
const PLAIN_NAME_WEIGHT = 0.7

/** A name is written as code if it has parts, or stands in backticks, after a dot or before a bracket. */
const CODE_NAME = /(?<=[`.])\w+|\b\w+(?=[(`])|\b\w+_\w+|\b\w*[a-z][A-Z]\w*/g
const BLOCK = /^ *```[\s\S]*?^ *```|<details>[\s\S]*?<\/details>/gm
/** The instructions of an issue template. */
const HIDDEN_COMMENT = /<!--[\s\S]*?-->/g

export function weighTerms({ title, text }: CodeQuery): Weights {
  const body = text.slice(0, MOST_QUERY_CHARACTERS).replace(HIDDEN_COMMENT, ' ')
  const weights: Weights = new Map()
  addTerms(weights, title.slice(0, MOST_QUERY_CHARACTERS), TITLE_WEIGHT)
  for (const part of [body.replace(BLOCK, ' '), ...(body.match(BLOCK) ?? [])]) addTerms(weights, part, 1)
  return weights
}

function addTerms(weights: Weights, text: string, partWeight: number): void {
  const counts = countTerms(text)
  const scale = partWeight * Math.sqrt(Math.min(1, USUAL_TERMS / counts.size))
  const add = (term: string, weight: number) => weights.set(term, (weights.get(term) ?? 0) + scale * weight)
  for (const [term, count] of counts) {
    add(term, 1 + Math.log(count) / 2)
    add(pathTerm(term), 1)
  }
  const codeNames = new Set(text.replace(/\w{100,}/g, '').match(CODE_NAME))
  for (const word of new Set(wordsOf(text))) {
    add(definitionTerm(word), codeNames.has(word) ? CODE_NAME_WEIGHT : PLAIN_NAME_WEIGHT)
  }
}
