import type { Price } from '../config/known-models.ts'
import type { ModelConfig } from '../config/schema.ts'
import type { Secrets } from '../config/secrets.ts'
import { Fault, UsageError } from '../lib/errors.ts'
import { Refused, TooLong } from './api-faults.ts'
import { type AskOptions, type Caller, createCaller } from './caller.ts'
import type { Connection } from './connection.ts'
import type { Part, Prompt } from './prompt.ts'
import { renderPrompt } from './prompt-file.ts'
import { providerFor } from './providers.ts'
import { parseReply, withoutReasoning } from './reply-json.ts'
import { buildRequest, type ChatRequest } from './request.ts'
import { partsOf, tokensAtMost } from './tokens.ts'

export type { AskOptions }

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

/** The model's price, or a `UsageError` if this config may not call a model at all. */
export function requireCallable({ hasConfigFile, name, price }: ModelConfig): Price {
  if (!hasConfigFile) {
    throw new UsageError(
      "There is no config file, or it is empty. No model is called, since the key at hand may be another provider's. " +
        'Run `issue-triage init`, or give --config a file that holds at least `model: { provider: openai }`.',
    )
  }
  if (price) return price
  throw new UsageError(
    `The price of ${name} is not known, so the budget cannot count its calls. Set model.price to its USD per ` +
      'million tokens, such as { input: 3, output: 15 }; for a free model, set both to 0.',
  )
}

/** Whether the server found the request's output limit too high, for its window or for the model. */
function refusesOutputLimit(error: unknown): boolean {
  if (error instanceof TooLong) return error.status !== 429
  return error instanceof Refused && /max_(completion_)?tokens/.test(error.reason)
}

/** Faults are thrown, not retried: the caller knows how long it can wait. */
export function createModel(config: ModelConfig, secrets: Secrets) {
  const provider = providerFor(config)
  const limit = provider.maxInputTokens
  let connecting: Promise<Connection> | undefined
  let caller: Caller | undefined

  // The library takes a while to load, and many commands and runs never call the model.
  function connected(): Promise<Connection> {
    connecting ??= import('./connection.ts').then(({ connect }) => connect(provider, secrets))
    return connecting
  }

  /** Throws a `UsageError` unless a call may be made: there is a config file, a price and, if one is needed, a key. */
  function requireKey(): void {
    requireCallable(config)
    if (provider.needsKey) secrets.require('OPENAI_API_KEY')
  }

  const request = <Reply>(prompt: Prompt<Reply>): ChatRequest => buildRequest(provider, prompt, secrets.redact)

  /** Gets one whole message. If the output limit cuts it off, it is asked for again with twice the limit. */
  async function getMessage(body: ChatRequest, parts: Part[], options: AskOptions) {
    const input = await tokensAtMost(parts, limit)
    if (input > limit) {
      const remedy = 'Shorten or split it, remove images that do not matter, or raise the limit.'
      throw new Fault('issue', `The text and images are longer than model.maxInputTokens (${limit}). ${remedy}`)
    }
    caller ??= createCaller(provider, requireCallable(config), secrets, connected)
    const call = caller
    const first = await call(body, { input, output: provider.maxOutputTokens }, options)
    if (!first.ranOut) return { content: first.content, cutOff: [] }

    const larger = { input, output: 2 * provider.maxOutputTokens }
    const callWithLimit = (tokens?: number) => call({ ...body, [provider.outputLimitField]: tokens }, larger, options)
    // A server that refuses twice the limit has less room than that. With no limit, it gives all the room it has.
    const second = await callWithLimit(larger.output).catch((error) =>
      refusesOutputLimit(error) ? callWithLimit(undefined) : Promise.reject(error),
    )
    if (!second.ranOut) return { content: second.content, cutOff: [first.content] }
    const remedy = 'Raise model.maxOutputTokens, or lower model.reasoningEffort.'
    throw new Fault('model', `The model ran out of output tokens twice. ${remedy}`)
  }

  /** Asks once, and once more if the reply has faults. */
  async function ask<Reply>(prompt: Prompt<Reply>, options: AskOptions = {}): Promise<Answered<Reply>> {
    requireKey()
    const [body, parts] = [request(prompt), partsOf(prompt)]
    const { content, cutOff } = await getMessage(body, parts, options)
    const first = parseReply(content, prompt.schema)
    const faults = first.reply === undefined ? first.faults : ((await prompt.faults?.(first.reply)) ?? [])
    const said = withoutReasoning(content) || '{}'
    const complaint = renderPrompt('repair', { faults })
    const repairParts = [...parts, said, complaint]
    if (first.reply !== undefined && (faults.length === 0 || (await tokensAtMost(repairParts, limit)) > limit)) {
      return { reply: first.reply, firstText: cutOff[0] }
    }

    const messages = body.messages.concat({ role: 'assistant', content: said }, { role: 'user', content: complaint })
    const repair = await getMessage({ ...body, messages }, repairParts, options)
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
    /** Reads another route of the model's server. It carries the key, so it needs what a call needs. */
    async read(path: string, body?: object): Promise<unknown> {
      requireKey()
      return (await connected()).read(path, body)
    },
  }
}
