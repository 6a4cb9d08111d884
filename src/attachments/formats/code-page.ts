// Reads text that is not Unicode.
import { normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js'
import { detectAll } from 'jschardet'

/** The usual code pages of the languages that the bot speaks. A few words cannot tell them from their rare kin. */
const LATIN = ['windows-1252', 'windows-1250', 'windows-1254']
const NOT_LATIN = ['windows-1251', 'shift_jis', 'gb18030', 'euc-kr']
/** The other Latin code pages that are still met. For a few Latin words, the detector's other guesses are noise. */
const RARE_LATIN = ['iso-8859-2', 'windows-1257', 'cp850', 'cp852', 'macroman']
/** A few French or Portuguese words fit Windows-1250 about as well, so the more common Windows-1252 gets a lead. */
const WESTERN_LEAD = 1.7
/** Common letters of the other Latin code pages, whose meaning in Windows-1252 is hardly found inside a word. */
const NOT_WESTERN = /[a-z][\x81-\x84\x87\x8a\x8e\x94\x9a\x9f³¹ðþý][a-z]/
/** The detector's names that the decoder knows under another. */
const ALIASES: Record<string, string> = { cp932: 'shift_jis', cp949: 'euc-kr', cp874: 'windows-874' }
/** Almost any Cyrillic capitals are also valid Chinese and Korean, so a faint likeness to those does not count. */
const LEAST_CONFIDENCE: Record<string, number> = { gb18030: 0.03, 'euc-kr': 0.03 }
/** How confident a guess must be, and by what factor it must beat the usual one, to cast doubt on it or replace it. */
const CASTS_DOUBT = { confidence: 0.05, lead: 1.05 }
const REPLACES = { confidence: 0.2, lead: 1.5 }
const SAMPLE_WORDS = 5000

/** A log is mostly English, which drowns the few words that tell its encoding. So the detector gets only those. */
function sampleOf(bytes: Buffer): Buffer {
  const words = bytes.toString('latin1').match(/[@-~\x80-\xff]{3,}/g) ?? []
  const notAscii = words.filter((word) => /[\x80-\xff]/.test(word))
  return Buffer.from(notAscii.slice(0, SAMPLE_WORDS).join(' '), 'latin1')
}

/** The likeliest first. `name` is null for a code page that the decoder lacks. */
function guessesFor(sample: Buffer, isLatin: boolean) {
  const options = { minimumThreshold: 0, ...(isLatin && { detectEncodings: [...LATIN, ...RARE_LATIN] }) }
  const westernWeight = NOT_WESTERN.test(sample.toString('latin1')) ? 1 / WESTERN_LEAD : WESTERN_LEAD
  const guesses = detectAll(sample, options).map(({ encoding, confidence }) => {
    const label = encoding?.toLowerCase() ?? ''
    const name = normalizeEncoding(ALIASES[label] ?? label)
    return { name, confidence: isLatin && name === 'windows-1252' ? confidence * westernWeight : confidence }
  })
  return guesses.sort((a, b) => b.confidence - a.confidence)
}

/** `isCertain` is false when another code page fits better and would give other letters. */
export function decodeCodePage(bytes: Buffer): { text: string; isCertain: boolean } {
  const decode = (encoding: string) => new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n')
  const sample = sampleOf(bytes)
  if (sample.length === 0) return { text: decode('windows-1252'), isCertain: true }

  // In a Latin alphabet, most letters of such words are still ASCII. In the others, half the bytes at most are.
  const isLatin = sample.filter((byte) => byte > 0x7f).length < 0.45 * sample.length
  const guesses = guessesFor(sample, isLatin)
  const usual = guesses.find(
    ({ name, confidence }) =>
      name && (isLatin ? LATIN : NOT_LATIN).includes(name) && confidence >= (LEAST_CONFIDENCE[name] ?? 0),
  )
  // The detector has no guess for some short lines of kana.
  const text = decode(usual?.name ?? (isLatin ? 'windows-1252' : 'shift_jis'))

  const [best] = guesses
  const bestMeets = ({ confidence, lead }: typeof REPLACES) =>
    (best?.confidence ?? 0) >= Math.max(confidence, lead * (usual?.confidence ?? 0))
  if (!bestMeets(CASTS_DOUBT)) return { text, isCertain: true }
  const otherText = best?.name ? decode(best.name) : undefined
  if (otherText && bestMeets(REPLACES)) return { text: otherText, isCertain: true }
  return { text, isCertain: otherText === text }
}
