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
const SAMPLE_WORDS = 5000

const count = (text: string, pattern: RegExp) => text.length - text.replace(pattern, '').length

async function encodingOf(bytes: Buffer): Promise<string | undefined> {
  // A log is mostly English, which drowns the few words that tell its encoding. So the detector gets only those.
  const words = bytes.toString('latin1').match(/[@-~\x80-\xff]{3,}/g) ?? []
  const sample = words
    .filter((word) => /[\x80-\xff]/.test(word))
    .slice(0, SAMPLE_WORDS)
    .join(' ')
  if (!sample) return 'windows-1252'
  // In a Latin alphabet, most letters of such words are still ASCII. In the others, half the bytes at most are.
  const encodings: Record<string, string> = count(sample, /[\x80-\xff]/g) < 0.45 * sample.length ? LATIN : NOT_LATIN
  const { detect } = await import('jschardet')
  const { encoding } = detect(Buffer.from(sample, 'latin1'), { detectEncodings: Object.keys(encodings) })
  return encoding ? encodings[encoding.toLowerCase()] : undefined
}

/** The text of a file in Unicode or a code page, or nothing if it is not text. */
export async function textOf(bytes: Buffer): Promise<string | undefined> {
  const unicode = decodeText(bytes)
  if (unicode.includes('\0')) return undefined
  // A log that was cut in the middle of a letter is still UTF-8.
  if (count(unicode, /\uFFFD/g) <= count(unicode, /[^\p{ASCII}]/gu) / 5) return unicode
  const encoding = await encodingOf(bytes)
  const text = encoding && new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n')
  // Control characters are the mark of binary data, but for white space and the escape that starts a colour code.
  return text && count(text, /\uFFFD|(?!\s)\p{Cc}(?!\[)/gu) <= text.length / 100 ? text : undefined
}

/** Trackers that refuse `.har` files have taught people to rename them. */
const looksLikeHar = (text: string) =>
  [/^\s*\{/, /"log"\s*:\s*\{/, /"entries"\s*:\s*\[/, /"request"\s*:/].every((pattern) => pattern.test(text))

export async function readText(bytes: Buffer): Promise<Content> {
  const text = await textOf(bytes)
  if (!text || text.startsWith('%PDF-')) return {}
  return looksLikeHar(text) ? (await import('./har.ts')).readHar(bytes) : toContent({ text })
}
