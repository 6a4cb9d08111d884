// Reads the body of a Chat Completions reply.
import { z } from 'zod'
import { Fault } from '../lib/errors.ts'
import { apiFault, Declined, quote, type Redact } from './api-faults.ts'
import type { Tokens } from './cost.ts'

export { parseReply } from './reply-json.ts'

const count = z.number().min(0).catch(0)

const WithUsage = z.object({
  usage: z.object({
    prompt_tokens: count,
    completion_tokens: count,
    total_tokens: count,
    reasoning_tokens: count,
    prompt_cache_hit_tokens: count,
    prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
    completion_tokens_details: z.object({ reasoning_tokens: count }).nullish(),
  }),
})

/** Null when the server did not count. Some gateways say so with zeros. */
export function tokensIn(body: unknown): Tokens | null {
  const usage = WithUsage.safeParse(body).data?.usage
  if (!usage?.prompt_tokens) return null
  const { prompt_tokens: input, completion_tokens: completion, total_tokens: total } = usage
  const reasoning = usage.completion_tokens_details?.reasoning_tokens || usage.reasoning_tokens
  // OpenAI counts reasoning within the completion. Gemini and xAI count it apart, which shows in the total, or in a
  // count of reasoning that the completion is too small to hold.
  const output = Math.max(total - input, reasoning > completion ? completion + reasoning : completion)
  return {
    input,
    cached: usage.prompt_tokens_details?.cached_tokens || usage.prompt_cache_hit_tokens,
    written: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
    output,
  }
}

const WithCost = z.object({ usage: z.object({ cost: z.number() }) })
export const reportedCostIn = (body: unknown): number | undefined => WithCost.safeParse(body).data?.usage.cost

const optionalText = z.string().nullish().catch(null)
const ContentPart = z.object({ type: optionalText, text: optionalText, refusal: optionalText })
const Message = z.object({
  content: z
    .union([z.string().transform((text) => [{ type: 'text', text, refusal: null }]), z.array(ContentPart)])
    .nullish(),
  refusal: optionalText,
  reasoning_content: optionalText,
  reasoning: optionalText,
})
const Choice = z.object({ error: z.unknown().optional(), finish_reason: optionalText, message: Message.nullish() })
const Envelope = z.object({ choices: z.array(Choice) })
const ErrorBody = z.union([z.object({ error: z.unknown().refine(Boolean) }), z.object({ object: z.literal('error') })])

/** Values of `finish_reason`. Gemini adds the cause to `content_filter`, after a colon. */
const BROKEN_OFF = /^(insufficient_system_resource|abort|aborted|error)$/
const FILTERED = /^(content_filter|refusal|safety|prohibited_content|recitation)/i
const RAN_OUT = /^(length|model_length|max_tokens)$/i

/** Reasoning that opens or ends with JSON is the reply itself, which LM Studio may put in the wrong field. */
const MISPLACED_REPLY = /^(\{|```)|(\}|```)$/

function textOf({ content, reasoning_content, reasoning }: z.output<typeof Message>): string {
  const parts = (content ?? []).filter(({ type }) => !/think|reason/.test(type ?? ''))
  const text = parts.map((part) => part.text ?? '').join('')
  const thought = (reasoning_content || reasoning || '').trim()
  return !text.trim() && MISPLACED_REPLY.test(thought) ? thought : text
}

/** The reply's message. A 200 proves little: it may hold an error, or a gateway's page. */
export function messageIn(body: unknown, redact: Redact = String): { content: string; ranOut: boolean } {
  if (ErrorBody.safeParse([body].flat()[0]).success) throw apiFault(undefined, body, undefined, redact)
  const choice = Envelope.safeParse(body).data?.choices[0]
  if (choice?.error) throw apiFault(undefined, choice.error, undefined, redact)

  const message = choice?.message
  const finishReason = choice?.finish_reason ?? ''
  const refusal = message?.refusal || message?.content?.find((part) => part.refusal)?.refusal
  if (refusal || FILTERED.test(finishReason)) throw new Declined(quote(refusal || finishReason, redact))
  // Gemini sends no message when reasoning has used up the limit.
  const ranOut = RAN_OUT.test(finishReason)
  if ((!message && !ranOut) || BROKEN_OFF.test(finishReason)) {
    const text = "The model's API sent no complete reply. If it lasts, check model.baseUrl and the provider's status."
    throw new Fault('model', text, { transient: true })
  }
  return { content: message ? redact(textOf(message)) : '', ranOut }
}
