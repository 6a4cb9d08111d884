import { decodeText } from '../../lib/files.ts'
import { type Content, toContent } from '../content.ts'

/** As a saved mail, a notebook or a web page holds its pictures and files. A list of hashes has one letter case. */
const BASE64 = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{60}[A-Za-z\d+/\n]{400,}=*/g
const hasAllCases = (run: string) => /[a-z]/.test(run) && /[A-Z]/.test(run) && /\d/.test(run)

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
  const readable = text.replace(BASE64, (run) => (hasAllCases(run) ? '[Base64 data]' : run))
  const unread = [isCertain ? undefined : 'non-ASCII letters', readable === text ? undefined : 'Base64 data']
  return toContent({ text: readable.replaceAll('\0', ''), unread })
}
