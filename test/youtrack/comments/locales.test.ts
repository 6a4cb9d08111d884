import { readdirSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { packageFile, readText } from '../../../src/lib/files.ts'

const languages = readdirSync(packageFile('locales')).map((file) => file.replace(/\.json$/, ''))
const catalogue = (language) => JSON.parse(readText(packageFile(`locales/${language}.json`)))
const placeholders = (text) => (text.match(/\{[^}]*\}/g) ?? []).sort()
const { optionWords: _, stopWords: __, ...english } = catalogue('en')

test('the documented languages ship', () => {
  expect(languages).toEqual(expect.arrayContaining('en ru es ko de fr pt uk pl tr zh ja'.split(' ')))
})

describe.each(languages)('%s', (language) => {
  const { optionWords, stopWords, ...phrases } = catalogue(language)

  test('has the keys and placeholders of English', () => {
    expect(Object.keys(phrases).sort()).toEqual(Object.keys(english).sort())
    for (const [key, text] of Object.entries(phrases)) {
      expect(placeholders(text), key).toEqual(placeholders(english[key]))
    }
  })

  test('has no empty or untranslated phrase', () => {
    for (const [key, text] of Object.entries(phrases)) {
      expect(text, key).toMatch(/^\S(.*\S)?$/)
      if (language !== 'en') expect(text, key).not.toBe(english[key])
    }
  })

  test('keeps a mention apart from the words around it', () => {
    for (const [key, text] of Object.entries(phrases)) {
      expect(text, key).not.toMatch(/\S\{(person|addressee)\}|\{(person|addressee)\}[^ ,:.]/)
    }
  })

  test('lists option words once each, in lower case, with no digit or space', () => {
    expect(Math.min(optionWords.length, stopWords.length)).toBeGreaterThan(0)
    expect(optionWords).toEqual([...new Set(optionWords.map((word) => word.toLowerCase()))])
    for (const word of optionWords) expect(word).toMatch(/^[^\s\d]+$/)
  })
})
