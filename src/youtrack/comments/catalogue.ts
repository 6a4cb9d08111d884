import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import type { PhrasingContent } from 'mdast'
import { packageFile, readText } from '../../lib/files.ts'

type WordList = 'optionWords' | 'stopWords'
type Catalogue = Record<WordList, string[]> & Record<string, string>

let loaded: Map<string, Catalogue> | undefined

function catalogues(): Map<string, Catalogue> {
  loaded ??= new Map(
    readdirSync(packageFile('locales')).map((file) => [
      basename(file, '.json'),
      JSON.parse(readText(packageFile(`locales/${file}`))),
    ]),
  )
  return loaded
}

/** Words that people type, in every shipped language. */
export const typedWords = (list: WordList): string[] => [
  ...new Set([...catalogues().values()].flatMap((each) => each[list])),
]

export type Say = (key: string, values?: Record<string, PhrasingContent[]>) => PhrasingContent[]

/** Fills in the phrases of one language. A language with no catalogue gets the English ones. */
export function speaker(language: string): Say {
  return (key, values = {}) => {
    const phrase = catalogues().get(language)?.[key] ?? catalogues().get('en')?.[key]
    if (phrase === undefined) throw new Error(`No catalogue has the phrase "${key}"`)
    // Splitting on a group puts the placeholders at the odd places.
    return phrase.split(/\{(\w+)\}/).flatMap((value, at) => (at % 2 ? (values[value] ?? []) : { type: 'text', value }))
  }
}
