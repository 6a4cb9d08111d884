// One request to the model: past the breaker, within the budget, and in the server's dialect.
import { hash } from 'node:crypto'
import type { Price } from '../config/known-models.ts'
import { retryOn401 } from '../config/retry-on-401.ts'
import type { Secrets } from '../config/secrets.ts'
import type { Fault } from '../lib/errors.ts'
import { type CallSize, createBilling } from './billing.ts'
import { messageIn, tokensIn } from './completion.ts'
import type { Connection } from './connection.ts'
import type { Meter } from './cost.ts'
import { createDialect } from './dialect.ts'
import { isFromOllama, refuseIfIncomplete } from './ollama.ts'
import { createBreaker, isOutage } from './outage.ts'
import type { Provider } from './providers.ts'
import type { ChatRequest } from './request.ts'

export interface AskOptions {
  meter?: Meter | undefined
  signal?: AbortSignal | undefined
}

export type Caller = ReturnType<typeof createCaller>

export function createCaller(provider: Provider, price: Price, secrets: Secrets, connected: () => Promise<Connection>) {
  const breaker = createBreaker()
  const billing = createBilling(provider, price)
  const dialect = createDialect(provider)

  async function sendMetered(request: ChatRequest, size: CallSize, { meter, signal }: AskOptions) {
    const connection = await connected()
    const settle = await meter?.(billing.worstCase(size))
    const started = Date.now()
    let reply: unknown
    let message: ReturnType<typeof messageIn>

    /** `estimate` stands in where the reply reports no usage. */
    async function book(estimate: () => number, ran: boolean): Promise<void> {
      const tokens = tokensIn(reply)
      const usd = tokens ? billing.ofUsage(tokens, reply) : estimate()
      await settle?.({ tokens, usd, ran, ms: Date.now() - started })
    }

    try {
      reply = await connection.complete(request, signal)
      message = messageIn(reply, secrets.redact)
    } catch (error) {
      // The caller stopped the call, which says nothing about the server.
      if (signal?.aborted) {
        await book(() => billing.worstCase(size), false)
        throw error
      }
      const wasDown = breaker.isDown()
      if (isOutage(error)) breaker.noteFailure(hash('sha256', JSON.stringify(request.messages)), error)
      else breaker.noteAnswer()
      await book(() => billing.ofFailure(error as Fault, size, wasDown), tokensIn(reply) !== null && !isOutage(error))
      throw error
    }
    breaker.noteAnswer()
    await book(() => billing.worstCase(size), true)
    if (provider.cutsSilently || isFromOllama(reply)) {
      await refuseIfIncomplete(connection, provider, request, tokensIn(reply)?.input)
    }
    return message
  }

  return async function call(request: ChatRequest, size: CallSize, options: AskOptions) {
    for (;;) {
      const sent = dialect.adapt(request)
      const send = () => breaker.guard(() => sendMetered(sent, size, options), options.signal)
      try {
        return await retryOn401(secrets, 'OPENAI_API_KEY', send)
      } catch (error) {
        // The loop ends, since a field that was refused is never sent again.
        if (!dialect.learnFrom(error, sent)) throw error
      }
    }
  }
}
