export interface KnownModel {
  /** USD per million tokens. DeepSeek's are its peak rates. */
  price: { input: number; cached: number; output: number }
  /** Input and output together, in tokens. */
  window: number
  images: boolean
}

const SOL = { price: { input: 2, cached: 0.1, output: 10 }, window: 1_050_000, images: true }

export const DEFAULT_MODEL = 'gpt-6-luna'
export const DEFAULT_PRICE = { input: 0.1, output: 0.5 }

/** As the providers listed them in January 2027. */
const KNOWN_MODELS = new Map<string, KnownModel>([
  [DEFAULT_MODEL, { price: { ...DEFAULT_PRICE, cached: 0.01 }, window: 1_050_000, images: true }],
  ['gpt-6.1-terra', { price: { input: 1, cached: 0.05, output: 5 }, window: 1_050_000, images: true }],
  ['gpt-6.1-sol', SOL],
  ['gpt-6.2-sol', SOL],
  ['deepseek-flash', { price: { input: 0.3, cached: 0.006, output: 1.2 }, window: 1_000_000, images: true }],
  ['deepseek-v4-pro', { price: { input: 1.32, cached: 0.044, output: 3.96 }, window: 1_000_000, images: false }],
])

/** A gateway puts the vendor before the name, as in `openai/gpt-6-luna`. */
export const knownModel = (name: string): KnownModel | undefined =>
  KNOWN_MODELS.get(name.replace(/^.*\//, '').toLowerCase())
