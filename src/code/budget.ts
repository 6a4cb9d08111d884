const LONGEST_LINE = 400

export const clipLine = (line: string): string =>
  line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE).toWellFormed()}…` : line

/** About one token: part of a word, three digits, two signs, an indent, or a few Cyrillic letters. */
const PIECE = /[ _.]?[A-Z]?[a-z]{1,7}|[ _.]?[A-Z]{1,3}|\d{1,3}| ?[!-/:-@[-`{-~]{1,2}|\s+| ?[\u0400-\u04ff]{1,3}|[\s\S]/g

/** Errs on the high side. A real tokenizer needs much memory, and is exact for one provider only. */
export const estimateTokens = (text: string): number => text.match(PIECE)?.length ?? 0
