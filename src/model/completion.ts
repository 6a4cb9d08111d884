import { z } from 'zod'
import { Fault, messageOf } from '../lib/errors.ts'
import { apiFault } from './api-faults.ts'
import type { Tokens } from './cost.ts'

const count = z
  .number()
  .nullish()
  .transform((value) => value ?? 0)

const WithUsage = z.object({
  usage: z.object({
    prompt_tokens: z.number(),
    completion_tokens: z.number(),
    prompt_cache_hit_tokens: count,
    prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
  }),
})

const Choice = z.object({
  error: z.unknown().optional(),
  finish_reason: z.string().nullish(),
  message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }).optional(),
})
const Envelope = z.object({ error: z.unknown().optional(), choices: z.array(Choice).nullish() })

const BROKEN_OFF = ['insufficient_system_resource', 'aborted', 'error']

export function tokensIn(body: unknown): Tokens | null {
  const usage = WithUsage.safeParse(body).data?.usage
  if (!usage) return null
  return {
    input: usage.prompt_tokens,
    cached: usage.prompt_tokens_details?.cached_tokens || usage.prompt_cache_hit_tokens,
    written: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
    output: usage.completion_tokens,
  }
}

const WithCost = z.object({ usage: z.object({ cost: z.number() }) })
export const billedIn = (body: unknown): number => WithCost.safeParse(body).data?.usage.cost ?? 0

/** Ollama may also be set up as `compatible`. */
const FromOllama = z.object({ system_fingerprint: z.literal('fp_ollama') })
export const isFromOllama = (body: unknown): boolean => FromOllama.safeParse(body).success

/** The message of a Chat Completions reply. A 200 proves little: it may hold an error, or a gateway's page. */
export function messageIn(body: unknown): { content: string; ranOut: boolean } {
  const envelope = Envelope.safeParse(body).data
  const choice = envelope?.choices?.[0]
  const error = envelope?.error ?? choice?.error
  if (error) throw apiFault(undefined, error)
  if (!choice?.message || BROKEN_OFF.includes(choice.finish_reason ?? '')) {
    const text = "The model's API sent no complete reply. If it lasts, check model.baseUrl and the provider's status."
    throw new Fault('model', text, { transient: true })
  }
  if (choice.message.refusal || choice.finish_reason === 'content_filter') {
    throw new Fault('issue', 'The model declined to read this. A person should look at it, or reword it.')
  }
  return { content: choice.message.content ?? '', ranOut: choice.finish_reason === 'length' }
}

/** Checks a message against the prompt's schema. `reply` is absent when it is unusable. */
export function parseReply<Reply>(
  content: string,
  schema: z.ZodType<Reply>,
): { reply?: Reply; malformed?: unknown; faults: string[] } {
  try {
    const json: unknown = JSON.parse(content)
    const { data, error } = schema.safeParse(json)
    if (!error) return { reply: data, faults: [] }
    return {
      malformed: json,
      faults: error.issues.map(({ path, message }) => `${path.join('.') || 'reply'}: ${message}`),
    }
  } catch (error) {
    return { faults: [content.trim() ? `It is not JSON: ${messageOf(error)}` : 'It is empty.'] }
  }
}
