import { deu, eng, fra, pol, por, rus, spa, tur, ukr } from 'stopword'
import { wordsOf } from '../triage/index.ts'

/** Most endings fall after this many letters, in any language, so "invoices" finds "invoice" with no stemmer. */
const STEM_LETTERS = 5
const COMMON_WORDS = new Set([eng, deu, fra, pol, por, rus, spa, tur, ukr].flat())
const ONE_CHARACTER = /^\P{ASCII}$/u

/** The distinct words that a text is searched by, in their order. */
export function searchTerms(text: string): string[] {
  const words = wordsOf(text).trim().split(' ')
  const terms = words.flatMap((word, at) => {
    const next = words[at + 1] ?? ''
    // Chinese, Japanese and Korean come one character at a time, and a pair is the nearest thing to a word.
    if (ONE_CHARACTER.test(word)) return ONE_CHARACTER.test(next) ? word + next : []
    return word.length < 2 || COMMON_WORDS.has(word) ? [] : [...word].slice(0, STEM_LETTERS).join('')
  })
  return [...new Set(terms)]
}
