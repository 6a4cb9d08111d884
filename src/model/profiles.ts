// What sets each provider's Chat Completions API apart. The rest of this folder names no provider but Ollama.
import type { ProviderName } from '../config/known-models.ts'

export type OutputLimitField = 'max_completion_tokens' | 'max_tokens'
export type ErrorKind = 'badKey' | 'tooLong' | 'filtered' | 'outOfCredit' | 'noVision' | 'tooManyImages' | 'noReasoning'

export interface Profile {
  baseUrl?: string
  /** Added to a `baseUrl` that names only the host. */
  basePath?: string
  needsKey: boolean
  outputLimitField: OutputLimitField
  /** `json_object` is for a server that refuses `json_schema`. */
  responseFormat: 'json_schema' | 'json_object'
  /** Whether the server itself shows the schema to the model. If not, the prompt carries it. */
  showsSchema: boolean
  /** Whether a schema may say `"type": ["string", "null"]`, which is shorter than `anyOf`. */
  takesTypeLists?: boolean
  extraFields?: object
  /** Whether OPENAI_ORG_ID and OPENAI_PROJECT_ID may be sent. */
  takesOpenAiAccount?: boolean
  /** Models from this GPT version on write a prompt's one-off tail to the cache at a premium, unless told not to. */
  marksCacheFrom?: number
  /** Above this many input tokens, the whole call is billed at these multiples of the price. */
  longPrompt?: { tokens: number; input: number; output: number }
  /** Whether `usage.cost` is what the call cost, in USD. */
  reportsCost?: boolean
  /** Whether it answers 200 to a prompt that it has cut. */
  cutsSilently?: boolean
  /** Whether its models have the windows that known-models.ts gives. */
  hasListedWindows?: boolean
  /** The route that lists its models, from `baseUrl`, or from the server's root if `atRoot`. Null when none helps. */
  modelList?: { path: string; atRoot: boolean } | null
  /** How to give a server of one's own a window of this many tokens. */
  enlargeWindow?: (tokens: number) => string
  /** How it words errors that their status does not tell apart. Each is matched against the code, type and message. */
  errors?: Partial<Record<ErrorKind, RegExp>>
}

const HOSTED = {
  needsKey: true,
  outputLimitField: 'max_tokens',
  responseFormat: 'json_schema',
  showsSchema: true,
} as const

/** These turn the schema into a grammar, or ignore it. Either way the model does not see it. */
const SELF_HOSTED = { ...HOSTED, needsKey: false, showsSchema: false } as const

/** Reasoning models refuse `max_tokens`. */
const OPENAI_MODELS = {
  ...HOSTED,
  outputLimitField: 'max_completion_tokens',
  takesTypeLists: true,
  longPrompt: { tokens: 272_000, input: 2, output: 1.5 },
  hasListedWindows: true,
} as const

export const PROFILES: Record<ProviderName, Profile> = {
  openai: {
    ...OPENAI_MODELS,
    baseUrl: 'https://api.openai.com/v1',
    extraFields: { store: false },
    takesOpenAiAccount: true,
    marksCacheFrom: 5.6,
    errors: {
      tooLong: /context_length_exceeded|maximum context length|exceeds the context window|request too large/i,
      filtered: /content_policy_violation|flagged as potentially violating/i,
      outOfCredit: /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded/,
      noVision: /image_url is only supported/i,
    },
  },
  azure: {
    ...OPENAI_MODELS,
    basePath: '/openai/v1',
    // It lists base models, and a call names a deployment.
    modelList: null,
    errors: { filtered: /\bcontent_filter\b|content management policy/i },
  },
  anthropic: {
    ...HOSTED,
    baseUrl: 'https://api.anthropic.com/v1',
    // It accepts `response_format` and ignores it.
    showsSchema: false,
    // The list is no part of its compatible API.
    modelList: null,
    errors: {
      tooLong: /prompt is too long|exceed context limit/i,
      filtered: /content filtering policy/i,
      outOfCredit: /credit balance is too low/i,
    },
  },
  gemini: {
    ...HOSTED,
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    errors: {
      badKey: /pass a valid API key|API key expired/i,
      tooLong: /exceeds the maximum number of tokens/i,
      filtered: /PROHIBITED_CONTENT/,
    },
  },
  deepseek: {
    ...HOSTED,
    baseUrl: 'https://api.deepseek.com',
    responseFormat: 'json_object',
    showsSchema: false,
    hasListedWindows: true,
    errors: { filtered: /content exists risk/i, noVision: /unknown variant .image_url/i },
  },
  openrouter: {
    ...HOSTED,
    baseUrl: 'https://openrouter.ai/api/v1',
    // Without these it may cut the middle of a prompt, or route to an endpoint that drops the schema.
    extraFields: { plugins: [{ id: 'context-compression', enabled: false }], provider: { require_parameters: true } },
    reportsCost: true,
    errors: { filtered: /requires moderation|input was flagged|flagged for /i, noVision: /support image input/i },
  },
  ollama: {
    ...SELF_HOSTED,
    baseUrl: 'http://127.0.0.1:11434/v1',
    basePath: '/v1',
    cutsSilently: true,
    enlargeWindow: (tokens) => `Ollama cuts the rest without a word. Start it with OLLAMA_CONTEXT_LENGTH=${tokens}`,
    errors: { noReasoning: /does not support thinking/i },
  },
  vllm: {
    ...SELF_HOSTED,
    baseUrl: 'http://127.0.0.1:8000/v1',
    basePath: '/v1',
    enlargeWindow: (tokens) => `Start vLLM with --max-model-len ${tokens}`,
    errors: {
      tooLong: /maximum model length/i,
      noVision: /is not a multimodal model|at most 0 image/i,
      tooManyImages: /at most \d+ image\(s\)/i,
    },
  },
  lmstudio: {
    ...SELF_HOSTED,
    baseUrl: 'http://127.0.0.1:1234/v1',
    basePath: '/v1',
    // Only its own list tells the window that a model was loaded with.
    modelList: { path: '/api/v0/models', atRoot: true },
    enlargeWindow: (tokens) => `Load the model with a context length of ${tokens}`,
    errors: { tooLong: /larger context length/i, noVision: /does not support images/i },
  },
  compatible: {
    ...SELF_HOSTED,
    // These are llama.cpp's.
    errors: {
      tooLong: /exceed_context_size|exceeds the available context/i,
      noVision: /image input is not supported/i,
    },
  },
}

/** Gateways pass on the errors of the provider behind them, so every profile's wording counts for any provider. */
export const isErrorOfKind = (kind: ErrorKind, text: string): boolean =>
  Object.values(PROFILES).some(({ errors }) => errors?.[kind]?.test(text))
