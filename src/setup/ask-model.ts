import { DEFAULT_MODEL, defaultPrice, PROVIDERS, type Price, type ProviderName } from '../config/known-models.ts'
import { mistakeIn } from '../config/load.ts'
import { PROFILES } from '../model/profiles.ts'
import type { Ask } from './questions.ts'

export interface ModelFlags {
  provider?: string
  model?: string
  baseUrl?: string
  maxInputTokens?: string
  inputPrice?: string
  outputPrice?: string
}

export interface ModelChoice {
  provider: ProviderName
  name: string
  baseUrl?: string
  maxInputTokens?: number
  price: Price
}

const USUAL_MODELS: Record<string, string> = { openai: DEFAULT_MODEL, deepseek: 'deepseek-flash' }

export async function askModel(ask: Ask, flags: ModelFlags): Promise<ModelChoice> {
  const provider = (await ask({
    flag: '--provider',
    given: flags.provider,
    text: `Model provider (${PROVIDERS.join(', ')})`,
    fallback: 'openai',
    mistake: (provider) => mistakeIn({ model: { provider } }),
  }).then((answer) => answer.toLowerCase())) as ProviderName
  const profile = PROFILES[provider]
  const name = await ask({
    flag: '--model',
    given: flags.model,
    text: provider === 'azure' ? "The deployment's name" : "The model's name",
    fallback: USUAL_MODELS[provider],
    mistake: (name) => mistakeIn({ model: { name } }),
  })
  const model: Omit<ModelChoice, 'price'> = { provider, name }

  // A server of one's own has a default address, but may well run on another machine.
  if (flags.baseUrl !== undefined || !profile.baseUrl || !profile.needsKey) {
    model.baseUrl = await ask({
      flag: '--base-url',
      given: flags.baseUrl,
      text: `The model API's address, ending in ${profile.basePath ?? '/v1'}`,
      fallback: profile.baseUrl,
      mistake: (baseUrl) => mistakeIn({ model: { baseUrl } }),
    })
  }
  if (flags.maxInputTokens !== undefined || profile.cutsSilently) {
    const tokens = await ask({
      flag: '--max-input-tokens',
      given: flags.maxInputTokens,
      text: 'The most tokens in a request (OLLAMA_CONTEXT_LENGTH less 6000 for the reply)',
      mistake: (tokens) => mistakeIn({ model: { maxInputTokens: Number(tokens) } }),
    })
    model.maxInputTokens = Number(tokens)
  }
  return { ...model, price: await askPrice(ask, flags, defaultPrice(model)) }
}

/** A model with no price is never called, since the budget could not hold. */
async function askPrice(ask: Ask, { inputPrice, outputPrice }: ModelFlags, known: Price | undefined): Promise<Price> {
  if (known && inputPrice === undefined && outputPrice === undefined) return known
  async function rate(kind: 'input' | 'output', given: string | undefined): Promise<number> {
    const answer = await ask({
      flag: `--${kind}-price`,
      given,
      text: `The model's price in USD per million ${kind} tokens (0 if it is free)`,
      fallback: known?.[kind].toString(),
      mistake: (text) => (amountIn(text) === undefined ? 'write a number, such as 0.25' : undefined),
    })
    return amountIn(answer) as number
  }
  return { input: await rate('input', inputPrice), output: await rate('output', outputPrice) }
}

/** Reads a price as price lists write it: `0.25`, `$0.25` or `0,25`. */
function amountIn(text: string): number | undefined {
  const digits = /^\$?\s*(\d*[.,]?\d+)\s*(?:\$|usd)?$/i.exec(text)?.[1]
  return digits === undefined ? undefined : Number(digits.replace(',', '.'))
}
