import type { Price } from '../config/known-models.ts'
import type { ModelConfig } from '../config/schema.ts'
import { PROFILES, type Profile } from './profiles.ts'

const CACHE_WRITE_PREMIUM = 1.25

export interface Tokens {
  /** Includes the cached and the written ones. */
  input: number
  cached: number
  written: number
  /** Includes reasoning. */
  output: number
}

export const NO_TOKENS: Tokens = { input: 0, cached: 0, written: 0, output: 0 }

export function costAt({ input, cached, written, output }: Tokens, price: Price, { longPrompt }: Profile): number {
  const factor = longPrompt && input > longPrompt.tokens ? longPrompt : { input: 1, output: 1 }
  const fresh = Math.max(0, input - cached - written) + written * CACHE_WRITE_PREMIUM
  const inputCost = fresh * price.input + cached * (price.cached ?? price.input)
  return (inputCost * factor.input + output * price.output * factor.output) / 1e6
}

/** Null when the model's price is not known. */
export const costOf = (tokens: Tokens, { price, provider }: ModelConfig): number | null =>
  price ? costAt(tokens, price, PROFILES[provider]) : null

/** Nothing is cached, all of it is written to the cache, and the reply runs to its limit. */
export const worstCaseOf = (input: number, output: number, price: Price, profile: Profile): number =>
  costAt({ input, cached: 0, written: input, output }, price, profile)

export interface Charge {
  /** Null when the provider did not say. */
  tokens: Tokens | null
  /** An estimate, when the provider did not say. */
  usd: number
  /** False when no reply came, so that an outage uses up no issue's calls. */
  ran: boolean
  ms: number
}

/** Hears of each call before it is made, and may refuse it by throwing. What it returns is told the real charge. */
export type Meter = (worstCaseUsd: number) => Promise<(charge: Charge) => Promise<void> | void>
