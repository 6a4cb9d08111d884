import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'

// The tokenizer's time grows with the square of an unbroken run of letters.
const SLICE = 4000
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() }

/** Counts tokens, but no further than just past `limit`. */
export default function count({ text, limit }: { text: string; limit: number }): number {
  let tokens = 0
  for (let at = 0; at < text.length && tokens <= limit; at += SLICE) {
    tokens += countTokens(text.slice(at, at + SLICE), AS_PLAIN_TEXT)
  }
  return tokens
}
