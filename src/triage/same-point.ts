import type { Point } from './records.ts'
import { holdsPassage, wordsOf } from './text.ts'

type Wording = Pick<Point, 'question' | 'quote' | 'options'>

/** "What does this mean?" about another passage, with other options, is another question. */
export function samePoint(a: Wording, b: Wording): boolean {
  if (a.question !== b.question && wordsOf(a.question) !== wordsOf(b.question)) return false
  if (!a.quote || !b.quote || holdsPassage(a.quote, b.quote) || holdsPassage(b.quote, a.quote)) return true
  return a.options.length > 0 && wordsOf(a.options.join(' ')) === wordsOf(b.options.join(' '))
}
