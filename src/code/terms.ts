// Turns code and prose into the terms that are matched.
import { stemmer } from 'stemmer'

const WORD = /[\p{L}_][\p{L}\p{M}\p{N}_]*/gu
const WORD_PART = /\p{Lu}+(?!\p{Ll})\p{N}*|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+\p{N}*/gu
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u
/** Longer runs are hashes or encoded data. */
const LONGEST_WORD = 80
/** With no stemmer for a language, a word's start stands for all its forms. */
const STEM_LETTERS = 5
const MOST_CACHED_WORDS = 50_000

const STOP_WORDS = new Set(
  `a an and are as at be been but by can could did do does for from had has have he how i if in into is it its me my
  no not of on or our she should so some than that the their them then there these they this to us was we were what
  when where which while who why will with would you your`.split(/\s+/),
)

function stemsOf(part: string): string[] {
  if (UNSPACED_SCRIPT.test(part)) return [...part.slice(1)].map((_, at) => part.slice(at, at + 2))
  const word = part.toLowerCase()
  if (word.length < 2 || STOP_WORDS.has(word)) return []
  if (/^[a-z\d]+$/.test(word)) return [stemmer(word)]
  return [word.normalize('NFC').replaceAll('ё', 'е').slice(0, STEM_LETTERS)]
}

/** `parse_date`, `parseDate` and `ParseDate` are one name. */
const plainName = (word: string): string => word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')

const cache = new Map<string, string[]>()

/** The stems of a word's parts and, if there are several parts, the whole word too. */
function termsOfWord(word: string): string[] {
  const known = cache.get(word)
  if (known) return known
  if (word.length > LONGEST_WORD) return []
  // A piece of a string keeps the whole string in memory, and a copy does not.
  const copy = Buffer.from(word).toString()
  const parts = copy.match(WORD_PART) ?? []
  const terms = [...parts.flatMap(stemsOf), ...(parts.length > 1 ? [plainName(copy)] : [])]
  if (cache.size >= MOST_CACHED_WORDS) cache.clear()
  cache.set(copy, terms)
  return terms
}

export const wordsOf = (text: string): string[] => text.match(WORD) ?? []

export function termsOf(text: string): string[] {
  // This runs on every word of a repository, and flatMap takes several times as long.
  const terms: string[] = []
  for (const word of wordsOf(text)) for (const term of termsOfWord(word)) terms.push(term)
  return terms
}

export function countTerms(text: string): Map<string, number> {
  const counts = new Map<string, number>()
  for (const term of termsOf(text)) counts.set(term, (counts.get(term) ?? 0) + 1)
  return counts
}

/** A prefix gives these terms statistics of their own: a name is used in many files, and defined in few. */
export const definitionTerm = (name: string): string => `def_${plainName(name)}`
export const pathTerm = (term: string): string => `path_${term}`
