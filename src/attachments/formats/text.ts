import { decodeText } from '../../lib/files.ts'
import { type Content, toContent } from '../content.ts'

const count = (text: string, pattern: RegExp) => text.length - text.replace(pattern, '').length

/** A few undecodable bytes, as in a log that was cut in the middle of a letter, do not mean a wrong encoding. */
const isGarbled = (text: string) => count(text, /\uFFFD/g) > count(text, /\P{ASCII}/gu) / 5

/** The text of a file in Unicode or a code page, or nothing if it is not text. */
async function textOf(bytes: Buffer): Promise<{ text: string; isCertain: boolean } | undefined> {
  const unicode = decodeText(bytes)
  // A crash or a fixed-width export leaves a few zeros in a text. Binary data is full of them.
  if (count(unicode, /\0/g) > unicode.length / 50) return undefined
  if (!isGarbled(unicode)) return { text: unicode, isCertain: true }
  const { decodeCodePage } = await import('./code-page.ts')
  const { text, isCertain } = decodeCodePage(bytes)
  // Control characters are the mark of binary data, but for white space and the escape that starts a colour code.
  const isBinary = count(text, /(?!\s)\p{Cc}(?!\[)/gu) > text.length / 100
  return isBinary || isGarbled(text) ? undefined : { text, isCertain }
}

/** Trackers that refuse `.har` files have taught people to rename them. One that was also edited is unread. */
const looksLikeHar = (text: string) =>
  [/"log"\s*:\s*\{/, /"entries"\s*:\s*\[/, /"request"\s*:/].every((pattern) => pattern.test(text))

export async function readText(bytes: Buffer): Promise<Content> {
  const { text, isCertain } = (await textOf(bytes)) ?? {}
  if (!text || text.startsWith('%PDF-')) return {}
  if (looksLikeHar(text)) return (await import('./har.ts')).readHar(bytes)
  return toContent({ text: text.replaceAll('\0', ''), unread: isCertain ? [] : ['non-ASCII letters'] })
}
