const CODE = /```[\s\S]*?```|`[^`\n]*`/g
const QUOTED =
  /["“„«「『][^"“”«»「」『』\n]{0,200}["“”»」』]|(?<![\p{sc=Latn}\d])['‘][^'‘’\n]{0,200}['’](?!\p{sc=Latn})/gu
/** Ends at another script as well as at a space, since Chinese and Japanese have no spaces. */
const LATIN_TOKEN = /[\p{sc=Latn}!-~]+/gu
/** Addresses, paths, flags, file names, acronyms and the like. */
const IDENTIFIER = /[\d_/\\@#$=<>{}]|\w[.:(]+\w|\p{L}\p{Lu}|^--?\w/u
/** Two characters stand for a word where nothing separates words. */
const WORD =
  /\p{sc=Latn}[\p{sc=Latn}\p{M}]*|[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー]{1,2}|[^\P{L}\p{sc=Latn}](?:[^\P{L}\p{sc=Latn}]|\p{M})*/gu
/** Capitals inside a sentence mark a product or a label. German nouns go too, and the rest still reads as German. */
const NAME = /(?<=[\p{L},] ?)(?<!\p{sc=Latn})[A-Z]\p{sc=Latn}*/gu

/** The words that say which language a text is in: no code, quotations, identifiers or names. */
export const proseWords = (text: string): string[] =>
  text
    .normalize('NFC')
    .replace(CODE, ' ')
    .replace(QUOTED, ' ')
    .replace(LATIN_TOKEN, (token) => (IDENTIFIER.test(token) ? '' : token))
    .replace(NAME, '')
    .match(WORD) ?? []
