import { createHash } from 'node:crypto'
import { escapeRegExp } from '../lib/text.ts'

const HASH_LENGTH = 16
/** These scripts put no spaces between words, or glue particles to them. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{Extended_Pictographic}]/gu

export const hashOf = (...values: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(values)).digest('base64url').slice(0, HASH_LENGTH)

/** The words of a text, free of letter case, punctuation and Markdown, with one space around each. */
export function wordsOf(text: string): string {
  const spaced = text.normalize('NFKC').toLowerCase().replaceAll('ё', 'е').replace(UNSPACED, ' $& ')
  return ` ${spaced.replace(/[^\p{L}\p{M}\p{N}\p{Extended_Pictographic}]+/gu, ' ').trim()} `
}

/**
 * Whether `text` holds the passage as whole words, so that "no" is not found in "know". The passage may have gaps
 * ("…"), but its pieces must come in the same order.
 */
export function holdsPassage(text: string, passage: string): boolean {
  const pieces = passage
    .split(/…|\.{3}/)
    .map(wordsOf)
    .filter((piece) => piece.trim())
  // A bare "+" is a common yes.
  if (pieces.length === 0) return passage.trim() !== '' && text.split(/\s+/).includes(passage.trim())
  const words = wordsOf(text)
  let from = 0
  for (const piece of pieces) {
    const at = words.indexOf(piece, from)
    if (at < 0) return false
    // The space that ends one piece may start the next.
    from = at + piece.length - 1
  }
  return true
}

export const sameLogin = (a: string | null, b: string | null): boolean =>
  a !== null && a.toLowerCase() === b?.toLowerCase()

/** A comment without the escapes, emphasis and invisible characters that editors add. */
export const asTyped = (text: string): string =>
  text
    .replace(/&nbsp;|&#x20;|&#32;/gi, ' ')
    .replace(/<br\s*\/?>/gi, '\n')
    .replace(/\\(?=[^\p{L}\p{N}])|\p{Cf}|\uFE0F|\u20E3|`|\*+(?=\S)|(?<=\S)\*+/gu, '')
    .trim()

/** Matches `@login`, and not the start of a longer one. */
export const mentionOf = (login: string): string => `@${escapeRegExp(login)}(?![\\p{L}\\p{N}_-]|\\.[\\p{L}\\p{N}])`
