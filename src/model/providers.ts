import type { ModelConfig } from '../config/schema.ts'
import { UsageError } from '../lib/errors.ts'
import { PROFILES } from './profiles.ts'

const DEFAULT_MAX_INPUT_TOKENS = 60_000

export type Provider = ReturnType<typeof providerFor>

/** The model's config with its provider's profile and defaults. */
export function providerFor(config: ModelConfig) {
  const profile = PROFILES[config.provider]
  const address = config.baseUrl ?? profile.baseUrl
  if (!address) {
    throw new UsageError(
      `model.baseUrl is not set. Give your server's address, ending in ${profile.basePath ?? '/v1'}.`,
    )
  }
  if (profile.cutsSilently && !config.maxInputTokens) {
    throw new UsageError(
      'model.maxInputTokens is not set. Ollama silently cuts what does not fit, so set it to ' +
        'OLLAMA_CONTEXT_LENGTH less model.maxOutputTokens.',
    )
  }
  const isHostOnly = new URL(address).pathname === '/'
  const gptVersion = Number(/^gpt-(\d+(\.\d+)?)/.exec(config.name)?.[1])
  return {
    ...profile,
    ...config,
    baseUrl: isHostOnly ? address + (profile.basePath ?? '') : address,
    maxInputTokens: config.maxInputTokens ?? DEFAULT_MAX_INPUT_TOKENS,
    marksCache: profile.marksCacheFrom !== undefined && gptVersion >= profile.marksCacheFrom,
  }
}

/** The address of a route of the server's own API, which stands beside /v1. */
export const besideApi = ({ baseUrl }: Provider, path: string): string => baseUrl.replace(/\/v1$/, '') + path
