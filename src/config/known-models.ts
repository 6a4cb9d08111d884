export const PROVIDERS = [
  'openai',
  'azure',
  'anthropic',
  'gemini',
  'deepseek',
  'openrouter',
  'ollama',
  'vllm',
  'lmstudio',
  'compatible',
] as const
export type ProviderName = (typeof PROVIDERS)[number]

/** USD per million tokens. With no `cached` rate, cached tokens count as other input does. */
export interface Price {
  input: number
  cached?: number | undefined
  output: number
}

export interface KnownModel {
  /** DeepSeek's are its peak rates. */
  price: Price
  /** Input and output together, in tokens. */
  window: number
  images: boolean
}

const SOL = { price: { input: 2, cached: 0.1, output: 10 }, window: 1_050_000, images: true }

export const DEFAULT_MODEL = 'gpt-6-luna'

/** As the providers listed them in January 2027. */
const KNOWN_MODELS = new Map<string, KnownModel>([
  [DEFAULT_MODEL, { price: { input: 0.1, cached: 0.01, output: 0.5 }, window: 1_050_000, images: true }],
  ['gpt-6.1-terra', { price: { input: 1, cached: 0.05, output: 5 }, window: 1_050_000, images: true }],
  ['gpt-6-sol', { ...SOL, price: { input: 2, output: 10 } }],
  ['gpt-6.1-sol', SOL],
  ['gpt-6.2-sol', SOL],
  ['deepseek-flash', { price: { input: 0.3, cached: 0.006, output: 1.2 }, window: 1_000_000, images: true }],
  ['deepseek-v4-pro', { price: { input: 1.32, cached: 0.044, output: 3.96 }, window: 1_000_000, images: false }],
])

/** A gateway puts the vendor before the name, as in `openai/gpt-6-luna`. */
export const knownModel = (name: string): KnownModel | undefined =>
  KNOWN_MODELS.get(name.replace(/^.*\//, '').toLowerCase())

interface ChosenModel {
  provider: string
  name: string
  baseUrl?: string | undefined
}

/** `compatible` is not among these, even on loopback: it may be a gateway to a paid model. */
const SELF_HOSTED = ['ollama', 'vllm', 'lmstudio']

/** Whether the model runs on the team's own hardware. Ollama also passes calls on to its paid cloud. */
export function isSelfHosted({ provider, name, baseUrl }: ChosenModel): boolean {
  const isOllamaCloud = /[:-]cloud$/i.test(name) || /^https:\/\/([\w-]+\.)?ollama\.com\b/i.test(baseUrl ?? '')
  return SELF_HOSTED.includes(provider) && !isOllamaCloud
}

/** Undefined when the person has to look the price up. */
export const defaultPrice = (model: ChosenModel): Price | undefined =>
  isSelfHosted(model) ? { input: 0, output: 0 } : knownModel(model.name)?.price
