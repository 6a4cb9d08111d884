import { oneLine } from '../../lib/text.ts'
import { HEADING, proseOf } from './markdown.ts'

/** Text for a table cell or a list item, which shows as it was written and cannot end either. */
export const escapeInline = (text: string): string =>
  oneLine(text).replace(/[\\|`*[<~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')

const ESCAPE_OR_CODE = /\\([!-/:-@[-`{-~])|(`+)(.+?)\2/g

/** Undoes `escapeInline`. A person's code span stays as it is, but for the pipes that a table makes them escape. */
export const unescapeInline = (text: string): string =>
  text.replace(ESCAPE_OR_CODE, (code, escaped) => escaped ?? code.replaceAll('\\|', '|'))

export const codeSpans = (text: string): string[] =>
  [...text.matchAll(ESCAPE_OR_CODE)].flatMap(([, , , code]) => code?.trim() || [])

/** Markdown that stays inside the section that it is put in. */
export function asBlock(text: string): string {
  const lines = text.trim().split(/\r\n?|\n/)
  const { prose, unclosed } = proseOf(lines)
  const escaped = lines.map((line, at) => (HEADING.test(prose[at] ?? '') ? line.replace('#', '\\#') : line))
  return [...escaped, ...(unclosed ? [unclosed.closer] : [])].join('\n')
}

/** Keeps both ends of a long text, and says how much is missing between them. */
export function shorten(text: string, most: number): string {
  if (text.length <= most) return text
  const head = text.slice(0, most / 2).replace(/\p{Cs}$/u, '')
  const tail = text.slice(-most / 2).replace(/^\p{Cs}/u, '')
  return `${head} … (${text.length - head.length - tail.length} characters left out) … ${tail}`
}

/** A plan is committed, and shown to an agent, so a secret that someone pasted into the request stays out of it. */
export const redacted = <T>(value: T, redact: (text: string) => string): T =>
  JSON.parse(JSON.stringify(value), (_, part) => (typeof part === 'string' ? redact(part) : part))

/** `T-07`, `D-12`. */
export const numbered = (letter: 'T' | 'D', number: number): string => `${letter}-${String(number).padStart(2, '0')}`
