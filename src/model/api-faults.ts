import { Fault, parseRetryAfter } from '../lib/errors.ts'
import { oneLine } from '../lib/text.ts'
import { type ErrorKind, isErrorOfKind } from './profiles.ts'
import { readServerError } from './server-error.ts'

const SHOWN_CHARACTERS = 300
/** Further on, an error may quote the request, and the issue's own words must not decide its kind. */
const MATCHED_CHARACTERS = 600
/** A refusal of the key may quote a part of it, which redaction cannot know. */
const MAY_BE_A_KEY = /\S*(\d|\*|\.\.\.|…|sk-)\S*|[\w-]{20,}/g

export type Redact = (text: string) => string

export class NoVision extends Fault {
  constructor(status?: number, said?: string) {
    const text = `The model cannot read images${said ? ` (${said})` : ''}.`
    super('model', `${text} Set model.images to false, or use a model with vision.`, { status })
  }
}

export class TooLong extends Fault {
  constructor(status: number, said: string) {
    const remedy = 'Shorten the issue, or use a model with a larger window; model.maxInputTokens should be within it.'
    super('issue', `The model refused the request as too long (${said}). ${remedy}`, { status })
  }
}

/** A content filter or the model itself will not have this text. Other issues are not affected. */
export class Declined extends Fault {
  constructor(said: string, status?: number) {
    super('issue', `The model declined to read this (${said}). A person should look at it, or reword it.`, { status })
  }
}

/** A refusal of no known kind. Its `reason` may name a field of the request that the server does not take. */
export class Refused extends Fault {
  readonly reason: string

  constructor(status: number, said: string, reason: string) {
    const remedy = 'Check model.provider, model.name and model.baseUrl.'
    super('model', `The model's API refused the request (${said}). ${remedy}`, { status })
    this.reason = reason
  }
}

/** A server's words, fit for a status or an alert. They are redacted first, since a secret that is cut is not found. */
export function quote(words: string, redact: Redact): string {
  const line = oneLine(redact(words))
  return line.length > SHOWN_CHARACTERS ? `"${line.slice(0, SHOWN_CHARACTERS)}…"` : `"${line}"`
}

/** Sorts an error reply by who must act. An error inside a 200 has no `httpStatus`, and goes by its own code. */
export function apiFault(
  httpStatus: number | undefined,
  body: unknown,
  headers?: Headers,
  redact: Redact = String,
): Fault {
  const { messages, labels } = readServerError(body)
  const status = httpStatus ?? Number(labels.find((label) => /^[45]\d\d$/.test(label)) ?? 500)
  const words = redact(messages.join(': '))
  const withStatus = (text: string) => (text ? `${status}, ${quote(text, redact)}` : String(status))
  const said = withStatus(words)
  const reason = `${labels.join(' ')} ${words}`.slice(0, MATCHED_CHARACTERS)
  const is = (kind: ErrorKind) => isErrorOfKind(kind, reason)
  const retryAfterMs = Number(headers?.get('retry-after-ms')) || parseRetryAfter(headers?.get('retry-after'))
  const lasting = (text: string) => new Fault('model', text, { status })

  if (status === 401 || is('badKey')) {
    const withoutKey = withStatus(words.slice(0, MATCHED_CHARACTERS).replace(MAY_BE_A_KEY, '[secret]'))
    return new Fault('model', `The model's API refused the key (${withoutKey}). Check OPENAI_API_KEY.`, { status: 401 })
  }
  // Wording goes before status: llama.cpp and some gateways send a lasting fault as a 500.
  if (status === 413 || is('tooLong')) return new TooLong(status, said)
  if (is('filtered')) return new Declined(said, status)
  if (is('noVision')) return new NoVision(status, said)
  if (is('tooManyImages')) {
    return lasting(
      `The model takes fewer images (${said}). Raise vLLM's --limit-mm-per-prompt, or set model.images to false.`,
    )
  }
  if (is('noReasoning')) return lasting(`The model cannot reason (${said}). Leave model.reasoningEffort out.`)
  if (is('outOfCredit') || (status === 402 && retryAfterMs === undefined)) {
    return lasting(`The model's account is out of credit (${said}). Top it up, or raise its limit.`)
  }
  if (status >= 500 || [402, 408, 409, 429].includes(status)) {
    const text = `The model's API is failing or busy (${said}). If it lasts, check the provider's status.`
    return new Fault('model', text, { status, transient: true, retryAfterMs })
  }
  return new Refused(status, said, reason)
}

/** No request can have arrived, so nothing was billed. */
export class Unreachable extends Fault {
  constructor(message: string) {
    super('model', message, { transient: true })
  }
}

/** Our own deadline passed. The server may have gone on, and billed the call. */
export class TimedOut extends Fault {
  constructor(timeoutMs: number) {
    const text = `The model did not answer within ${timeoutMs / 1000} s. If it is just slow, raise model.timeout.`
    super('model', text, { transient: true })
  }
}
