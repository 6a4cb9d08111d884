import type { ModelConfig } from '../config/schema.ts'
import { UsageError } from '../lib/errors.ts'

const DEFAULT_MAX_INPUT_TOKENS = 60_000

interface Profile {
  baseUrl?: string
  needsKey: boolean
  /** DeepSeek refuses `json_schema`, so it gets the schema in the prompt. */
  takesSchema: boolean
  outputLimitField: 'max_completion_tokens' | 'max_tokens'
  /** Ollama answers 200 to a prompt that it has cut, and drops the oldest parts first. */
  cutsSilently?: boolean
  extraFields?: object
}

const PROFILES: Record<ModelConfig['provider'], Profile> = {
  openai: {
    baseUrl: 'https://api.openai.com/v1',
    needsKey: true,
    takesSchema: true,
    outputLimitField: 'max_completion_tokens',
    extraFields: { store: false },
  },
  deepseek: { baseUrl: 'https://api.deepseek.com', needsKey: true, takesSchema: false, outputLimitField: 'max_tokens' },
  ollama: {
    baseUrl: 'http://127.0.0.1:11434/v1',
    needsKey: false,
    takesSchema: true,
    outputLimitField: 'max_tokens',
    cutsSilently: true,
  },
  openrouter: {
    baseUrl: 'https://openrouter.ai/api/v1',
    needsKey: true,
    takesSchema: true,
    outputLimitField: 'max_tokens',
    // Without these it may cut the middle of a prompt, or route to an endpoint that drops the schema.
    extraFields: { plugins: [{ id: 'context-compression', enabled: false }], provider: { require_parameters: true } },
  },
  compatible: { needsKey: false, takesSchema: true, outputLimitField: 'max_tokens' },
}

export type Provider = ReturnType<typeof providerFor>

/** The model's config with its provider's dialect and defaults. */
export function providerFor(config: ModelConfig) {
  const profile = PROFILES[config.provider]
  const baseUrl = config.baseUrl ?? profile.baseUrl
  if (!baseUrl) throw new UsageError("model.baseUrl is not set. Give your server's address, ending in /v1.")
  if (profile.cutsSilently && !config.maxInputTokens) {
    throw new UsageError(
      'model.maxInputTokens is not set. Ollama silently cuts what does not fit, so set it to ' +
        'OLLAMA_CONTEXT_LENGTH less model.maxOutputTokens.',
    )
  }
  const version = Number(/^gpt-(\d+(\.\d+)?)/.exec(config.name)?.[1])
  return {
    ...profile,
    ...config,
    baseUrl,
    maxInputTokens: config.maxInputTokens ?? DEFAULT_MAX_INPUT_TOKENS,
    /** From GPT-5.6 on, the one-off tail of a prompt is written to the cache at a premium unless the prefix is marked. */
    marksCache: config.provider === 'openai' && version >= 5.6,
  }
}
