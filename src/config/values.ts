// The kinds of value that the config is made of.
import ms from 'ms'
import { z } from 'zod'

const DURATION = /^\d+(\.\d+)? ?(ms|s|m|h|d)$/
const DURATION_HINT = 'write a number and a unit (ms, s, m, h or d), such as 30s'
// Node's timers overflow past 24.8 days.
const LONGEST_MS = ms('24d')

export const lowerCased = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), schema)

const toMs = (text: string) => ms(text as ms.StringValue)
const inRange = (least: number) => (value: number | null) => value === null || (value >= least && value <= LONGEST_MS)

export const duration = (fallback: string, least = 1) =>
  lowerCased(z.string(DURATION_HINT).regex(DURATION, DURATION_HINT))
    .transform(toMs)
    .refine(inRange(least), `write a time from ${least}ms to 24d`)
    .prefault(fallback)

export const durationOrOff = (fallback: string) =>
  lowerCased(
    z.string(`${DURATION_HINT}, or off`).regex(new RegExp(`${DURATION.source}|^off$`), `${DURATION_HINT}, or off`),
  )
    .transform((text) => (text === 'off' ? null : toMs(text)))
    .refine(inRange(1), 'write a time from 1ms to 24d, or off')
    .prefault(fallback)

const LANGUAGE_HINT = 'write a language code, such as en or ru-RU'
const languageNames = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' })
export const language = z
  .string(LANGUAGE_HINT)
  .regex(/^[A-Za-z]{2,3}([-_]\w+)*$/, LANGUAGE_HINT)
  .transform((tag) => new Intl.Locale(tag.replace(/[-_].*/, '')).language)
  .refine((code) => languageNames.of(code), LANGUAGE_HINT)

export const url = z
  .url({ protocol: /^https?$/, error: 'write a full address that starts with https:// or http://' })
  .refine((text) => !/^\w+:\/\/[^/]*@/.test(text), 'leave the user and password out; secrets come from the environment')
  .refine((text) => !/[?#]/.test(text), 'leave out the part from ? or # on')
  .transform((text) => text.replace(/\/+$/, ''))

export const login = z.string().regex(/^@?[\p{L}\p{N}_][\p{L}\p{N}_.@+'-]*$/u, 'write a YouTrack login, such as olga.k')
export const withoutAt = (text: string) => text.replace(/^@/, '')
export const person = login.transform(withoutAt)

export const projectKey = z.string().min(1)

/** A list, which may be written as its only entry. */
export const oneOrMore = <T extends z.ZodType>(entry: T) =>
  z.preprocess((value) => [value ?? []].flat(), z.array(entry)).meta({ oneOrMore: true })

const isMap = (value: unknown): value is object => typeof value === 'object' && value !== null && !Array.isArray(value)

/** Keys may be in any letter case. A key with nothing after it, which reads as null in YAML, counts as absent. */
function tidyKeys(value: unknown, known: string[]): unknown {
  if (!isMap(value)) return value ?? {}
  const tidy = new Map<string, unknown>()
  for (const [key, entry] of Object.entries(value)) {
    const name = known.find((one) => one.toLowerCase() === key.toLowerCase())
    // A second spelling of a key stays as it is, and is reported.
    if (!name || (name !== key && (name in value || tidy.has(name)))) tidy.set(key, entry)
    else if (entry !== null) tidy.set(name, entry)
  }
  return Object.fromEntries(tidy)
}

export const section = <T extends z.ZodRawShape>(shape: T) =>
  z.preprocess((value) => tidyKeys(value, Object.keys(shape)), z.strictObject(shape))

/** Entries under names that people choose. `spell` gives the form in which a name is kept. */
export const mapOf = <T extends z.ZodType>(key: z.ZodString, value: T, spell: (key: string) => string) =>
  z
    .preprocess((entries) => entries ?? {}, z.record(key, value))
    .superRefine((entries, context) => {
      const seen = new Set<string>()
      for (const name of Object.keys(entries)) {
        const same = spell(name).toLowerCase()
        if (seen.has(same)) context.addIssue({ code: 'custom', path: [name], message: 'it is listed twice; keep one' })
        seen.add(same)
      }
    })
    .transform((entries) => Object.fromEntries(Object.entries(entries).map(([name, entry]) => [spell(name), entry])))
