import type { Image } from '../model/prompt.ts'

/** What the model can be shown of a file. A file with neither images nor text could not be read. */
export interface Content {
  images?: Image[]
  text?: string
  /** Which part of a document the images show, such as "pages 1-4". An image file has none. */
  imagesFrom?: string
  /** Which part is missing, such as "pages 3-7", when only a part was read. */
  unread?: string
}

/** Ten pages take about 20,000 tokens, a third of the default `model.maxInputTokens`. */
export const MOST_IMAGES = 10
/** Past this, a text cannot fit any model's window. */
export const MAX_TEXT_BYTES = 4 * 1024 * 1024

const MOST_LISTED = 8

/** A list that stays short enough for a comment. */
export function shortList(items: string[]): string {
  const more = items.length - MOST_LISTED
  return items.slice(0, MOST_LISTED).join(', ') + (more > 0 ? ` (+${more})` : '')
}

export const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, at) => first + at)

/** Names ascending numbers, as in "pages 1, 3-7". There is no name for no numbers. */
export function nameNumbers(noun: string, numbers: number[]): string | undefined {
  if (numbers.length === 0) return undefined
  const firsts = numbers.filter((number, at) => numbers[at - 1] !== number - 1)
  const lasts = numbers.filter((number, at) => numbers[at + 1] !== number + 1)
  const spans = firsts.map((first, at) => (first === lasts[at] ? `${first}` : `${first}-${lasts[at]}`))
  return `${noun}${numbers.length > 1 ? 's' : ''} ${shortList(spans)}`
}

interface Parts {
  text?: string
  images?: Image[]
  imagesFrom?: string | undefined
  unread?: (string | undefined)[]
}

/** Leaves out the parts that are empty, so that a blank file does not pass for read. */
export function toContent({ text = '', images = [], imagesFrom, unread = [] }: Parts): Content {
  if (text.length > MAX_TEXT_BYTES) return {}
  const content: Content = {}
  if (text.trim()) content.text = text
  if (images.length > 0) content.images = images
  if (!content.text && !content.images) return {}
  if (content.images && imagesFrom) content.imagesFrom = imagesFrom
  const notes = unread.filter(Boolean)
  if (notes.length > 0) content.unread = notes.join('; ')
  return content
}
