import { retryOn401 } from '../config/retry-on-401.ts'
import type { ModelConfig } from '../config/schema.ts'
import type { Secrets } from '../config/secrets.ts'
import { Fault } from '../lib/errors.ts'
import { billedIn, isFromOllama, messageIn, parseReply, tokensIn } from './completion.ts'
import { costOf, type Meter, NO_TOKENS, worstCaseOf } from './cost.ts'
import { refuseIfBlind, refuseIfCut } from './ollama.ts'
import type { Part, Prompt } from './prompt.ts'
import { renderPrompt } from './prompt-file.ts'
import { providerFor } from './providers.ts'
import { withoutReasoning } from './reply-json.ts'
import { buildRequest, type ChatRequest } from './request.ts'
import { partsOf, tokensAtMost } from './tokens.ts'

export interface AskOptions {
  meter?: Meter | undefined
  signal?: AbortSignal | undefined
}

export interface Answered<Reply> {
  /** Well-formed, but after a repair it may still have the prompt's own `faults`. */
  reply: Reply
  /** The well-formed reply that was repaired, if there was one. */
  beforeRepair?: Reply | undefined
  /** The JSON that was repaired, if it broke the schema. */
  malformed?: unknown
  /**
   * The raw text of what the model wrote before `reply`, in any shape: a reply that was cut off by the output limit,
   * and the one that was sent back for repair, joined by blank lines. Absent when one call was enough.
   */
  firstText?: string | undefined
}

export type Model = ReturnType<typeof createModel>

/** Faults are thrown, not retried: the caller knows how long it can wait. */
export function createModel(config: ModelConfig, secrets: Secrets) {
  const provider = providerFor(config)
  const limit = provider.maxInputTokens
  let connecting: ReturnType<typeof connection> | undefined

  // The library takes a while to load, and many commands and runs never call the model.
  async function connection() {
    const { connect, Unreachable } = await import('./connection.ts')
    return { ...connect(provider, secrets), Unreachable }
  }
  function connected() {
    connecting ??= connection()
    return connecting
  }

  function requireKey(): void {
    if (provider.needsKey) secrets.require('OPENAI_API_KEY')
  }

  const request = <Reply>(prompt: Prompt<Reply>): ChatRequest => buildRequest(provider, prompt, secrets.redact)

  async function metered(body: ChatRequest, inputTokens: number, { meter, signal }: AskOptions): Promise<unknown> {
    const { complete, Unreachable } = await connected()
    const worstCase = worstCaseOf(inputTokens, Number(body[provider.outputLimitField]), config)
    const settle = await meter?.(worstCase)
    const started = Date.now()
    const reply = await complete(body, signal).catch(async (fault: Fault) => {
      const mayHaveRun = fault.status ? [408, 504].includes(fault.status) : !(fault instanceof Unreachable)
      // A server error may still bill the input.
      const input = (fault.status ?? 0) >= 500 ? inputTokens : 0
      const usd = mayHaveRun ? worstCase : costOf({ ...NO_TOKENS, input }, config)
      await settle?.({ tokens: null, usd, ran: false, ms: Date.now() - started })
      throw fault
    })
    const tokens = tokensIn(reply)
    // OpenRouter's price depends on the endpoint that it picked.
    const billed = config.provider === 'openrouter' ? billedIn(reply) : 0
    const usd = tokens ? Math.max(costOf(tokens, config), billed) : worstCase
    await settle?.({ tokens, usd, ran: true, ms: Date.now() - started })
    return reply
  }

  async function refuseIfIncomplete(body: ChatRequest, parts: Part[], reply: unknown): Promise<void> {
    const [api, seen] = [await connected(), tokensIn(reply)?.input]
    if (parts.some((part) => typeof part !== 'string')) await refuseIfBlind(api, provider)
    if (seen) await refuseIfCut(api, provider, body, seen)
  }

  async function say(
    body: ChatRequest,
    parts: Part[],
    options: AskOptions,
  ): Promise<{ content: string; cutOff: string[] }> {
    const inputTokens = await tokensAtMost(parts, limit)
    if (inputTokens > limit) {
      const remedy = 'Shorten or split it, remove images that do not matter, or raise the limit.'
      throw new Fault('issue', `The text and images are longer than model.maxInputTokens (${limit}). ${remedy}`)
    }
    const cutOff: string[] = []
    for (const outputLimit of [provider.maxOutputTokens, 2 * provider.maxOutputTokens]) {
      const sent = { ...body, [provider.outputLimitField]: outputLimit }
      const reply = await retryOn401(secrets, 'OPENAI_API_KEY', () => metered(sent, inputTokens, options))
      const { content, ranOut } = messageIn(reply)
      if (provider.cutsSilently || isFromOllama(reply)) await refuseIfIncomplete(body, parts, reply)
      if (!ranOut) return { content: secrets.redact(content), cutOff }
      cutOff.push(secrets.redact(content))
    }
    const remedy = 'Raise model.maxOutputTokens, or lower model.reasoningEffort.'
    throw new Fault('model', `The model ran out of output tokens twice. ${remedy}`)
  }

  /** Asks once, and once more if the reply has faults. */
  async function ask<Reply>(prompt: Prompt<Reply>, options: AskOptions = {}): Promise<Answered<Reply>> {
    requireKey()
    const [body, parts] = [request(prompt), partsOf(prompt)]
    const { content, cutOff } = await say(body, parts, options)
    const first = parseReply(content, prompt.schema)
    const faults = first.reply === undefined ? first.faults : ((await prompt.faults?.(first.reply)) ?? [])
    const [said, complaint] = [withoutReasoning(content) || '{}', renderPrompt('repair', { faults })]
    const repairParts = [...parts, said, complaint]
    if (first.reply !== undefined && (faults.length === 0 || (await tokensAtMost(repairParts, limit)) > limit)) {
      return { reply: first.reply, firstText: cutOff[0] }
    }

    const messages = body.messages.concat({ role: 'assistant', content: said }, { role: 'user', content: complaint })
    const repair = await say({ ...body, messages }, repairParts, options)
    const second = parseReply(repair.content, prompt.schema)
    const firstText = [...cutOff, content, ...repair.cutOff].join('\n\n')
    if (second.reply !== undefined) {
      return { reply: second.reply, beforeRepair: first.reply, malformed: first.malformed, firstText }
    }
    if (first.reply !== undefined) return { reply: first.reply, firstText }
    const remedy = 'If it lasts, use a model that supports structured output.'
    throw new Fault('model', `The model's reply was unusable twice (${second.faults[0]}). ${remedy}`)
  }

  return {
    provider,
    requireKey,
    request,
    ask,
    /** Whether the prompt fits `model.maxInputTokens`, with `spare` tokens left over. */
    fits: async <Reply>(prompt: Prompt<Reply>, spare = 0) =>
      (await tokensAtMost(partsOf(prompt), limit - spare)) <= limit - spare,
    /** Loads the client ahead of the first call. */
    warmUp: async (): Promise<void> => void (await connected()),
    read: async (path: string, body?: object) => (await connected()).read(path, body),
  }
}
