import { escapeRegExp } from '../lib/text.ts'
import { ownWords, QUOTED_LINE, withoutSignature } from './own-words.ts'
import type { Question } from './records.ts'
import type { Settings } from './team.ts'
import { asTyped, mentionOf, wordsOf } from './text.ts'

/** Far longer than any way to write one number, and short enough to match in no time. */
const LONGEST_REPLY = 200
const OPENING_WORDS = 7

/** Each script's digits are ten code points in a row, and each such row starts at zero. */
function digitValue(digit: string): number {
  let steps = 0
  while (/\p{Nd}/u.test(String.fromCodePoint((digit.codePointAt(0) ?? 0) - steps - 1))) steps++
  return steps % 10
}

/** The mobile app quotes only a comment's first 120 characters, so the question's opening is enough. */
function quotes(quotation: string, { question }: Question): boolean {
  const opening = wordsOf(question).trim().split(' ').slice(0, OPENING_WORDS).join(' ')
  return wordsOf(quotation).includes(` ${opening} `)
}

/** The option that a reply picks, if the reply is nothing but its number and can mean nothing else. */
export function optionPicked(reply: string, question: Question, settings: Settings): number | undefined {
  if (question.options.some((option) => /\p{N}/u.test(option))) return undefined
  // `>2` may mean "more than two".
  const quotation = reply.match(QUOTED_LINE)?.join(' ')
  if (quotation && !quotes(quotation, question)) return undefined
  const number = numberIn(reply, settings)
  return number !== undefined && number >= 1 && number <= question.options.length ? number : undefined
}

/** The digit that a reply gives, if its own words are no more than that, as in "2." or "option 2". */
export function numberIn(reply: string, { bot, optionWords }: Settings): number | undefined {
  const own = withoutSignature(ownWords(reply)).trim()
  if (own.length > LONGEST_REPLY || !/\p{N}/u.test(own)) return undefined

  const bare = asTyped(own)
    .replace(new RegExp(`${mentionOf(bot)}[,:]?`, 'giu'), '')
    .replace(/[№º°]/g, '#')
    .replace(/[²³¹½¼¾]/g, '?')
    .normalize('NFKC')
    .replace(/^[\s_]+|[\s_]+$/g, '')
  const word = `(?:${optionWords.map((each) => escapeRegExp(each.normalize('NFKC'))).join('|')})`
  const pattern = `^(?:${word}[\\s.:]*){0,2}(?:n?#\\s*)?["'«“([]?(\\p{Nd})[)\\]»”'"]?(?:[\\s.]*${word}){0,2}\\s*[.!。]?$`
  const digit = new RegExp(pattern, 'iu').exec(bare)?.[1]
  return digit === undefined ? undefined : digitValue(digit)
}
