import { inThread } from '../lib/threads.ts'
import { jsonSchemasOf } from './json-schema.ts'
import type { Image, Part, Prompt } from './prompt.ts'

/** What the chat template adds around the messages. */
const FRAMING_TOKENS = 50
export const PATCH_PIXELS = 32
const TOKENS_PER_PATCH = 1.2

const countInThread = inThread<{ text: string; limit: number }, number>('model/tokens-worker.js')

export const imageTokens = ({ width, height }: Image) =>
  Math.ceil(Math.ceil(width / PATCH_PIXELS) * Math.ceil(height / PATCH_PIXELS) * TOKENS_PER_PATCH)

export const partsOf = <Reply>({ system, stable = '', schema, content }: Prompt<Reply>): Part[] => [
  system,
  stable,
  JSON.stringify(jsonSchemasOf(schema).compact),
  ...content,
]

const textOf = (parts: Part[]): string => parts.filter((part) => typeof part === 'string').join('\n')

const fixedTokens = (parts: Part[]) =>
  parts.reduce((sum, part) => sum + (typeof part === 'string' ? 0 : imageTokens(part)), FRAMING_TOKENS)

/** OpenAI's count, which is near enough for other models. Counting stops soon after `limit`. */
export async function countTokens(parts: Part[], limit: number): Promise<number> {
  return fixedTokens(parts) + (await countInThread({ text: textOf(parts), limit }))
}

/** A bound that is exact wherever it matters for `limit`. No token is shorter than a byte, so most need no counting. */
export async function tokensAtMost(parts: Part[], limit: number): Promise<number> {
  const bound = fixedTokens(parts) + Buffer.byteLength(textOf(parts))
  return bound <= limit ? bound : countTokens(parts, limit)
}
