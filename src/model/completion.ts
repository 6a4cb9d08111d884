import { z } from 'zod'
import { Fault } from '../lib/errors.ts'
import { apiFault } from './api-faults.ts'
import type { Tokens } from './cost.ts'

export { parseReply } from './reply-json.ts'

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

const optionalText = z.string().nullish().catch(null)
const ContentPart = z.object({ type: optionalText, text: optionalText, refusal: optionalText })
const Message = z.object({
  content: z.union([z.string(), z.array(ContentPart)]).nullish(),
  refusal: optionalText,
  reasoning_content: optionalText,
  reasoning: optionalText,
})
const Choice = z.object({
  error: z.unknown().optional(),
  finish_reason: z.string().nullish(),
  message: Message.nullish(),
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
  return { content: textOf(choice.message), ranOut: choice.finish_reason === 'length' }
}

/** Reasoning that opens or ends with JSON is the reply itself, which LM Studio and vLLM may put in the wrong field. */
const MISPLACED_REPLY = /^(\{|```)|(\}|```)$/

function textOf({ content, reasoning_content, reasoning }: z.output<typeof Message>): string {
  const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? [])
  const text = parts
    .filter(({ type }) => !/think|reason/.test(type ?? ''))
    .map((part) => part.text ?? '')
    .join('')
  const thought = (reasoning_content || reasoning || '').trim()
  return !text.trim() && MISPLACED_REPLY.test(thought) ? thought : text
}
