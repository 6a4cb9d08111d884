import querystring from 'node:querystring'
import { escapeRegExp } from '../lib/text.ts'

/** A shorter secret would blank out ordinary words. */
const SHORTEST = 8
const BLANK = '[secret]'

const escapeJson = (text: string) => JSON.stringify(text).slice(1, -1)

/** Remembers secrets for good, since one that was rotated may still work. */
export class Redactor {
  readonly #seen = new Set<string>()
  readonly #forms = new Set<string>()
  #pattern: RegExp | undefined

  add(secret: string | undefined): void {
    if (!secret || this.#seen.has(secret)) return
    this.#seen.add(secret)
    const parts = [secret, ...passwordsIn(secret)].filter((part) => part.length >= SHORTEST)
    if (parts.length === 0) return
    for (const form of parts.flatMap(formsOf)) this.#forms.add(form)
    const longestFirst = [...this.#forms].sort((a, b) => b.length - a.length)
    this.#pattern = new RegExp(longestFirst.map(escapeRegExp).join('|'), 'g')
  }

  /** Every secret that was added. */
  seen(): string[] {
    return [...this.#seen]
  }

  readonly redact = (text: string): string => {
    const pattern = this.#pattern
    if (!pattern) return text
    let result = ''
    let end = 0
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      if (match.index >= end) result += text.slice(end, match.index) + BLANK
      end = Math.max(end, pattern.lastIndex)
      // Another secret may start inside this one.
      pattern.lastIndex = match.index + 1
    }
    return result + text.slice(end)
  }
}

/** A log line is JSON, and may quote a reply that is JSON too. */
const formsOf = (text: string) => [text, escapeJson(text), escapeJson(escapeJson(text)), querystring.escape(text)]

/** The password of a URL, before the host or in the query, as written and decoded. */
function passwordsIn(url: string): string[] {
  const written = [/^\w+:\/\/[^:/]*:([^/]*)@/, /^\w+:\/\/.*[?&]password=([^&]*)/].flatMap(
    (place) => place.exec(url)?.[1] ?? [],
  )
  return written.flatMap((password) => [password, querystring.unescape(password)])
}
