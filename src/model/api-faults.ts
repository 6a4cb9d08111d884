import { z } from 'zod'
import { Fault, parseRetryAfter } from '../lib/errors.ts'

const OUT_OF_CREDIT = /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded/
const TOO_LONG = /context_length_exceeded|exceed_context_size|maximum context length|request too large/i
const NO_VISION =
  /image input is not supported|support image input|image_url is only supported|unknown variant .image_url/i
const SHOWN_CHARACTERS = 300

const loose = z.union([z.string(), z.number()]).nullish().catch(null)
const ApiError = z
  .object({ message: loose, code: loose, type: loose })
  .catch(({ value }) => ({ message: typeof value === 'string' ? value : null }))

export class NoVision extends Fault {
  constructor(status?: number) {
    super('model', 'The model cannot read images. Set model.images to false, or use a model with vision.', { status })
  }
}

/** Sorts an error reply by who must act. An error inside a 200 has no `httpStatus`, and goes by its own code. */
export function apiFault(httpStatus: number | undefined, error: unknown, headers?: Headers): Fault {
  const { message, code, type } = ApiError.parse(error)
  const status = httpStatus ?? (Number(code) || 500)
  const said = `${status}${message ? `, "${String(message).slice(0, SHOWN_CHARACTERS)}"` : ''}`
  const retryAfterMs = Number(headers?.get('retry-after-ms')) || parseRetryAfter(headers?.get('retry-after'))
  const lasting = (text: string) => new Fault('model', text, { status })

  if (status === 413 || TOO_LONG.test(`${code} ${type} ${message}`)) {
    const remedy = 'Shorten the issue, or use a model with a larger window; model.maxInputTokens should be within it.'
    return new Fault('issue', `The model refused the request as too long (${said}). ${remedy}`, { status })
  }
  // llama.cpp says so with a 500, which would pass for an outage.
  if (NO_VISION.test(String(message))) return new NoVision(status)
  if (OUT_OF_CREDIT.test(`${code} ${type}`) || (status === 402 && retryAfterMs === undefined)) {
    return lasting(`The model's account is out of credit (${said}). Top it up, or raise its limit.`)
  }
  if (status >= 500 || [402, 408, 409, 429].includes(status)) {
    const text = `The model's API is failing or busy (${said}). If it lasts, check the provider's status.`
    return new Fault('model', text, { status, transient: true, retryAfterMs })
  }
  // The provider's own words on a 401 quote part of the key.
  if (status === 401) return lasting("The model's API refused the key (401). Check OPENAI_API_KEY.")
  return lasting(`The model's API refused the request (${said}). Check model.provider, model.name and model.baseUrl.`)
}
