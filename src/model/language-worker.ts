import { eld } from 'eld/extrasmall'
import { proseWords } from './language-words.ts'

export type LanguageCheck = { text: string; language: string }

const MIN_WORDS = 4
/** An option shorter than this is as likely a name or a term as a phrase. */
const MIN_OPTION_WORDS = 3
/** How many times better another language must fit. Latin-script languages borrow more from each other. */
const MIN_LEAD = { latin: 1.5, other: 1.1 }
/** Words that English sentences have and most borrowed terms, such as "drag and drop", lack. */
const ENGLISH_GRAMMAR = new Set(
  `the this that these those there it its we you they their our is are be been has have does doesn should would can
  cannot must which what when where who how why with without from for of to into only each every not but if`.split(
    /\s+/,
  ),
)
/** The script tells these apart better than the detector does. Japanese has Han too, so the order matters. */
const EAST_ASIAN = Object.entries({ ko: /\p{sc=Hang}/u, ja: /[\p{sc=Hira}\p{sc=Kana}]/u, zh: /\p{sc=Han}/u })

// Serbian and Kurdish are written in two scripts, and the detector has learnt one.
const known = new Set(Object.values(eld.info().Languages).filter((code) => code !== 'sr' && code !== 'ku'))

const isLatin = (word: string) => /^\p{sc=Latn}/u.test(word)

/** Latin words among another script are borrowed terms, unless they are most of the text. */
function inMainScript(words: string[], language: string): string[] {
  const others = words.filter((word) => !isLatin(word))
  const enough = new Intl.Locale(language).maximize().script === 'Latn' ? 0.4 : 0.2
  return others.length >= words.length * enough ? others : words.filter(isLatin)
}

function eastAsianLanguage(words: string[]): string | undefined {
  const share = (script: RegExp) => words.filter((word) => script.test(word)).length / words.length
  return EAST_ASIAN.find(([, script]) => share(script) > 0.1)?.[0]
}

function isForeign(text: string, language: string): boolean {
  const words = inMainScript(proseWords(text), language)
  if (words.length < MIN_WORDS) return false
  const byScript = eastAsianLanguage(words)
  if (byScript) return known.has(language) && byScript !== language

  const result = eld.detect(words.join(' '))
  const scores = result.getScores()
  // Scores crowd together near 1, so their odds are compared.
  const odds = (code: string) => (scores[code] ?? 0) / (1 - (scores[code] ?? 0))
  const lead = words.some(isLatin) ? MIN_LEAD.latin : MIN_LEAD.other
  const rulesOut = (code: string) => odds(result.language) > odds(code) * lead
  if (!rulesOut(language)) return false
  // A run of technical terms scores as English in any language.
  if (!rulesOut('en')) return words.some((word) => ENGLISH_GRAMMAR.has(word.toLowerCase()))
  return known.has(language)
}

/** A question and its options are also judged apart, since a model may slip in just one of them. */
export default function check({ text, language }: LanguageCheck): boolean {
  const [question = '', ...options] = text.split('\n')
  const phrases = options.filter((option) => proseWords(option).length >= MIN_OPTION_WORDS)
  const parts = /[?？؟]|か。/.test(question) ? [text, question, phrases.join('\n')] : [text]
  return parts.some((part) => isForeign(part, language))
}
