import { z } from 'zod'
import { DEFAULT_MODEL, defaultPrice, PROVIDERS, type Price } from './known-models.ts'
import { duration, lowerCased, section, url } from './values.ts'

const usdPerMillion = z.number().min(0).optional()

/** Never a guess: a dearer model that was counted at another's price would pass the budget many times over. */
function priceOf(given: { [Rate in keyof Price]?: number | undefined }, listed: Price | undefined): Price | undefined {
  const input = given.input ?? listed?.input
  const output = given.output ?? listed?.output
  if (input === undefined || output === undefined) return undefined
  const cached = given.cached ?? (given.input === undefined ? listed?.cached : undefined)
  return { input, cached, output }
}

/** People paste the address of one route. Azure's portal gives a dated one, whose undated API is at /openai/v1. */
function apiRootOf(address: unknown): unknown {
  if (typeof address !== 'string') return address
  return address.replace(/\/openai\/.*[?&]api-version=.*$/, '/openai/v1').replace(/\/chat\/completions\/?$/, '')
}

export const model = section({
  provider: lowerCased(z.enum(PROVIDERS)).prefault('openai').describe('Which dialect of Chat Completions to speak.'),
  name: z
    .string()
    .min(1)
    .default(DEFAULT_MODEL)
    .describe("The model's name at the provider; at Azure, the deployment's."),
  baseUrl: z
    .preprocess(apiRootOf, url)
    .optional()
    .describe("The API's address. Default: the provider's own; `azure` and `compatible` have none."),
  maxInputTokens: z
    .int()
    .min(1)
    .optional()
    .describe('The most that one request may hold. Default: 60000; `ollama` has none, since it cuts silently.'),
  maxOutputTokens: z.int().min(1).default(6000).describe('The limit of a reply, reasoning included.'),
  reasoningEffort: lowerCased(z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']))
    .optional()
    .describe("Sent as `reasoning_effort`. Default: the model's own."),
  images: z.boolean().default(true).describe('Set to false for a model without vision; images are then unread.'),
  timeout: duration('120s').describe('The deadline for one call.'),
  price: section({
    input: usdPerMillion.describe(
      "USD per million input tokens. Default: a known model's list price, or 0 for `ollama`, `vllm` and `lmstudio`. Any other model needs it.",
    ),
    cached: usdPerMillion.describe(
      "USD per million cached input tokens. Default: a known model's list price, or the input price if that is set.",
    ),
    output: usdPerMillion.describe('USD per million output tokens. It has a default wherever `input` has one.'),
  }),
}).transform(({ price, ...model }) => ({
  ...model,
  /** Undefined when it is neither known nor given. Such a model is never called. */
  price: priceOf(price, defaultPrice(model)),
  /** The loader sets this to false when there is no config file, or an empty one. */
  hasConfigFile: true as boolean,
}))
