import type { ModelConfig } from '../config/schema.ts'

const CACHE_WRITE_PREMIUM = 1.25
/** Above this many input tokens, OpenAI bills the whole call at higher rates. */
const LONG_PROMPT = { tokens: 272_000, input: 2, output: 1.5 }

export interface Tokens {
  /** Includes the cached and the written ones. */
  input: number
  cached: number
  written: number
  /** Includes reasoning. */
  output: number
}

export const NO_TOKENS: Tokens = { input: 0, cached: 0, written: 0, output: 0 }

export function costOf({ input, cached, written, output }: Tokens, { price, provider }: ModelConfig): number {
  const factor = provider === 'openai' && input > LONG_PROMPT.tokens ? LONG_PROMPT : { input: 1, output: 1 }
  const fresh = Math.max(0, input - cached - written) + written * CACHE_WRITE_PREMIUM
  const inputCost = fresh * price.input + cached * (price.cached ?? price.input)
  return (inputCost * factor.input + output * price.output * factor.output) / 1e6
}

/** Nothing is cached, all of it is written to the cache, and the reply runs to its limit. */
export const worstCaseOf = (input: number, output: number, config: ModelConfig): number =>
  costOf({ input, cached: 0, written: input, output }, config)

export interface Charge {
  /** Null when the provider did not say. */
  tokens: Tokens | null
  /** The worst case, when the provider did not say and may have billed the call. */
  usd: number
  /** False when no reply came, so that an outage uses up no issue's calls. */
  ran: boolean
  ms: number
}

/** Hears of each call before it is made, and may refuse it by throwing. What it returns is told the real charge. */
export type Meter = (worstCaseUsd: number) => Promise<(charge: Charge) => Promise<void> | void>
