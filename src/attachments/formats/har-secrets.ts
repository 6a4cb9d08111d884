export const MASK = '[removed]'

const SECRET_NAME =
  /pass(?!enger)|pwd|secret|token|auth(?!or(?!i[sz]))|cookie|session|credential|signature|[cx]srf|jwt|bearer|saml|assertion|verifier|nonce|ticket|key(?!word|board)|card.?n|(?<![a-z])(sid|sig|sign|otp|totp|pin|cv[cv]|pw)(?![a-z])|sess.?id/i
/** OAuth's names in a URL or a form. In JSON they mostly mean an error's code and a thing's state. */
const SECRET_PARAMETER = /^(code|state)$/i
/** A shorter value, such as a cookie's `true`, would match ordinary words. */
const LEAST_KNOWN_LENGTH = 8

const SCHEME = /\b(Bearer|Basic) [\w.~+/=-]{8,}/g
const JWT = /(?<![\w-])eyJ[\w-]{4,}\.[\w.-]+/g
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*/g
const URL_LOGIN = /(?<=:\/\/)[^\s/@]{1,200}@/g
const QUERY_PAIR = /(?<=[?&#;])([\w.%[\]-]{1,80})=((?:[^?&#;\s"'<>]|\?(?!\w+=))+)/g
/** `name=value`, `name: "value"` and `<name>value`. */
const NAME_BEFORE_VALUE = /(?<![\w-])([\w-]{1,80})(?:\\?["']?[ \t]{0,9}[:=][ \t]{0,9}|(?: [^<>]{0,200})?>)/
const VALUE = /(\[removed\](?=[?#])|\\?"[^"]*"|'[^']*'|[^\n<&;,]+)/

const isSecretName = (name: string) => SECRET_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, '_'))

/** Whether a run of letters, digits and dashes was made by a machine: hexadecimal, Base64 or a UUID. */
function looksRandom(word: string): boolean {
  const hasLongMix = word.split(/[_+-]/).some((part) => part.length >= 16 && /\d/.test(part) && /[a-z]/i.test(part))
  const hasAllCases = word.length >= 20 && [/\d/, /[a-z]/, /[A-Z]/].every((pattern) => pattern.test(word))
  return hasLongMix || hasAllCases || /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i.test(word)
}

/** Whether a whole value could be a password or a short key: one word that mixes letters and digits. */
function looksLikePassword(value: string): boolean {
  if (value.length < 6 || /[\s/]/.test(value) || !/\d/.test(value)) return false
  const hasMix = value.split(/[^a-z\d]/i).some((part) => part.length >= 6 && /\d/.test(part) && /[a-z]/i.test(part))
  return hasMix || (/[a-z]/.test(value) && /[A-Z!@#$%^&*]/.test(value))
}

/**
 * Removes the secrets of one recording. A secret is known by its name, by its shape, or because the same value is a
 * secret elsewhere in the recording, as when a login's reply holds what later requests send as a cookie.
 */
export function createMasker() {
  const known = new Set<string>()

  function hide(value: string): string {
    for (const form of [value, encodeURIComponent(value.toWellFormed()), JSON.stringify(value).slice(1, -1)]) {
      if (value.length >= LEAST_KNOWN_LENGTH) known.add(form)
    }
    return MASK
  }

  function maskNamedValues(text: string): string {
    const names = new RegExp(NAME_BEFORE_VALUE, 'g')
    const value = new RegExp(VALUE, 'y')
    let masked = ''
    let done = 0
    for (let name = names.exec(text); name; name = names.exec(text)) {
      value.lastIndex = names.lastIndex
      if (!isSecretName(name[1] ?? '') || !value.test(text)) continue
      masked += text.slice(done, names.lastIndex) + MASK
      done = value.lastIndex
      names.lastIndex = done
    }
    return masked + text.slice(done)
  }

  const parameter = (name: string, value: string): string =>
    isSecretName(name) || SECRET_PARAMETER.test(name) ? hide(value) : wholeValue(value)

  const wholeValue = (value: string): string => (looksLikePassword(value) ? MASK : text(value))

  /** A value that is itself a URL or JSON hides its own names behind percent signs. */
  function queryPair(_: string, name: string, value: string): string {
    const decoded = new URLSearchParams(`v=${value}`).get('v') ?? ''
    return `${name}=${parameter(name, decoded)}`
  }

  function text(value: string): string {
    const masked = value
      .replace(PRIVATE_KEY, MASK)
      .replace(URL_LOGIN, `${MASK}@`)
      .replace(QUERY_PAIR, queryPair)
      .replace(SCHEME, MASK)
      .replace(JWT, MASK)
    return maskNamedValues(masked).replace(/[\w+-]{16,}={0,2}/g, (word) => (looksRandom(word) ? MASK : word))
  }

  function hideAll(value: unknown): unknown {
    if (typeof value === 'boolean' || value === null) return value
    if (typeof value !== 'object') return hide(String(value))
    Object.values(value).forEach(hideAll)
    return MASK
  }

  function json(value: unknown): unknown {
    if (typeof value === 'string') return wholeValue(value)
    if (Array.isArray(value)) return value.map(json)
    if (typeof value !== 'object' || value === null) return value
    const entries = Object.entries(value)
    // As in `{"name": "password", "value": "…"}`.
    const isPair = entries.some(([key, name]) => /^(name|key|field|type)$/i.test(key) && isSecretName(String(name)))
    const isSecret = (key: string) => isSecretName(key) || (isPair && /^value$/i.test(key))
    return Object.fromEntries(entries.map(([key, each]) => [text(key), isSecret(key) ? hideAll(each) : json(each)]))
  }

  return {
    text,
    json,
    parameter,
    hide,

    /** Remembers the secrets in a header, which is itself not shown. */
    learnHeader(name: string, value: string): void {
      if (!isSecretName(name) || name.startsWith(':')) return
      const values = /^set-cookie$/i.test(name) ? value.split('\n').map((line) => line.split(';')[0] ?? '') : [value]
      for (const part of values.flatMap((each) => each.split(';'))) {
        hide(part.replace(/cookie/i.test(name) ? /^[^=]*=/ : /^\w+ /, ''))
      }
    },

    /** The last step, once the whole recording has been seen. */
    removeKnown(whole: string): string {
      const longestFirst = [...known].sort((a, b) => b.length - a.length)
      return longestFirst.reduce((rest, secret) => rest.replaceAll(secret, MASK), whole)
    },
  }
}

export type Masker = ReturnType<typeof createMasker>
