import { TextDecoder } from '@exodus/bytes/encoding.js'
import { decodeText } from '../../lib/files.ts'
import { type Content, toContent } from '../content.ts'

/** The code pages of the languages that the bot speaks, by the detector's name and the decoder's. */
const LATIN = { 'windows-1252': 'windows-1252', 'windows-1250': 'windows-1250', 'windows-1254': 'windows-1254' }
const NOT_LATIN = {
  'windows-1251': 'windows-1251',
  cp932: 'shift_jis',
  shift_jis: 'shift_jis',
  gb18030: 'gb18030',
  cp949: 'euc-kr',
}
/** Almost any Cyrillic capitals are also valid Chinese and Korean, so a faint likeness to those does not count. */
const LEAST_CONFIDENCE: Record<string, number> = { gb18030: 0.03, 'euc-kr': 0.03 }
const SAMPLE_WORDS = 5000

const count = (text: string, pattern: RegExp) => text.length - text.replace(pattern, '').length

/** A few undecodable bytes, as in a log that was cut in the middle of a letter, do not mean a wrong encoding. */
const isGarbled = (text: string) => count(text, /\uFFFD/g) > count(text, /\P{ASCII}/gu) / 5

async function encodingOf(bytes: Buffer): Promise<string> {
  // A log is mostly English, which drowns the few words that tell its encoding. So the detector gets only those.
  const words = bytes.toString('latin1').match(/[@-~\x80-\xff]{3,}/g) ?? []
  const sample = words
    .filter((word) => /[\x80-\xff]/.test(word))
    .slice(0, SAMPLE_WORDS)
    .join(' ')
  if (!sample) return 'windows-1252'
  // In a Latin alphabet, most letters of such words are still ASCII. In the others, half the bytes at most are.
  const isLatin = count(sample, /[\x80-\xff]/g) < 0.45 * sample.length
  const encodings: Record<string, string> = isLatin ? LATIN : NOT_LATIN
  const { detectAll } = await import('jschardet')
  const options = { detectEncodings: Object.keys(encodings), minimumThreshold: 0 }
  const guesses = detectAll(Buffer.from(sample, 'latin1'), options).flatMap(({ encoding, confidence }) => {
    const name = encodings[encoding?.toLowerCase() ?? '']
    return name && confidence >= (LEAST_CONFIDENCE[name] ?? 0) ? name : []
  })
  // The detector has no guess for some short lines of kana.
  return guesses[0] ?? (isLatin ? 'windows-1252' : 'shift_jis')
}

/** The text of a file in Unicode or a code page, or nothing if it is not text. */
async function textOf(bytes: Buffer): Promise<string | undefined> {
  const unicode = decodeText(bytes)
  // A crash or a fixed-width export leaves a few zeros in a text. Binary data is full of them.
  if (count(unicode, /\0/g) > unicode.length / 50) return undefined
  if (!isGarbled(unicode)) return unicode
  const text = new TextDecoder(await encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, '\n')
  // Control characters are the mark of binary data, but for white space and the escape that starts a colour code.
  const isBinary = count(text, /(?!\s)\p{Cc}(?!\[)/gu) > text.length / 100
  return isBinary || isGarbled(text) ? undefined : text
}

/** Trackers that refuse `.har` files have taught people to rename them. One that was also edited is unread. */
const looksLikeHar = (text: string) =>
  [/"log"\s*:\s*\{/, /"entries"\s*:\s*\[/, /"request"\s*:/].every((pattern) => pattern.test(text))

export async function readText(bytes: Buffer): Promise<Content> {
  const text = await textOf(bytes)
  if (!text || text.startsWith('%PDF-')) return {}
  return looksLikeHar(text) ? (await import('./har.ts')).readHar(bytes) : toContent({ text: text.replaceAll('\0', '') })
}
