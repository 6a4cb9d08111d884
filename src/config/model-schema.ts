import { z } from 'zod'
import { DEFAULT_MODEL, DEFAULT_PRICE, knownModel } from './known-models.ts'
import { duration, lowerCased, section, url } from './values.ts'

const usdPerMillion = z.number().min(0).optional()

type Price = { input: number; cached?: number | undefined; output: number }

/** A dearer model counted at the default price would pass the budget many times over. */
function priceOf(name: string, given: Partial<Price>): Price {
  const { input, cached, output }: Price = knownModel(name)?.price ?? DEFAULT_PRICE
  return { input, output, ...(given.input === undefined && { cached }), ...given }
}

export const model = section({
  provider: lowerCased(z.enum(['openai', 'deepseek', 'ollama', 'openrouter', 'compatible']))
    .prefault('openai')
    .describe('Which dialect of Chat Completions to speak.'),
  name: z.string().min(1).default(DEFAULT_MODEL).describe("The model's name at the provider."),
  baseUrl: url.optional().describe("The API's address. Default: the provider's own; `compatible` has none."),
  maxInputTokens: z
    .int()
    .min(1)
    .optional()
    .describe('The most that one request may hold. Default: 60000; `ollama` has none, since it cuts silently.'),
  maxOutputTokens: z.int().min(1).default(6000).describe('The limit of a reply, reasoning included.'),
  reasoningEffort: lowerCased(z.enum(['none', 'low', 'medium', 'high', 'xhigh']))
    .optional()
    .describe("Sent as `reasoning_effort`. Default: the model's own."),
  images: z.boolean().default(true).describe('Set to false for a model without vision; images are then unread.'),
  timeout: duration('120s').describe('The deadline for one call.'),
  price: section({
    input: usdPerMillion.describe("USD per million input tokens. Default: a known model's list price, else 0.10."),
    cached: usdPerMillion.describe(
      "USD per million cached input tokens. Default: a known model's list price, or the input price if that is set.",
    ),
    output: usdPerMillion.describe("USD per million output tokens. Default: a known model's list price, else 0.50."),
  }),
}).transform(({ price, ...model }) => ({
  ...model,
  price: priceOf(model.name, price),
  /** The loader sets this to false when there is no config file, or an empty one. */
  hasConfigFile: true as boolean,
}))
