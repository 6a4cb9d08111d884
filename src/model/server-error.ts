// Reads an error body, which each server shapes in its own way.
import { z } from 'zod'
import { parseJson } from '../lib/parse-json.ts'

const DEEPEST_WRAPPING = 6

export interface ServerError {
  /** The server's own words, outermost first. */
  messages: string[]
  /** Its codes and types, outermost first. */
  labels: string[]
}

const label = z.union([z.string(), z.number()]).optional().catch(undefined)
const wrapped = z.unknown().optional()
const Fields = z.object({
  code: label,
  type: label,
  param: label,
  message: wrapped,
  error: wrapped,
  // Gateways: Cloudflare's says `errors`, and Amazon's `Message`.
  errors: wrapped,
  Message: wrapped,
  // Servers built on FastAPI say `detail`, which is a text or a list of `{loc, msg}`.
  detail: wrapped,
  msg: z.string().optional().catch(undefined),
  loc: z.array(z.unknown()).optional().catch(undefined),
  // OpenRouter quotes the provider behind it in `raw`, and names what moderation found in `reasons`.
  metadata: z
    .object({ raw: wrapped, reasons: z.array(z.string()).optional() })
    .optional()
    .catch(undefined),
})

export function readServerError(body: unknown): ServerError {
  const messages = new Set<string>()
  const labels: string[] = []

  function readText(text: string, depth: number): void {
    const quoted = parseJson(text)
    // Of a gateway's web page, only the title says anything.
    const words = text.trimStart().startsWith('<') ? /<title>([^<]*)/i.exec(text)?.[1] : text
    if (typeof quoted === 'object') read(quoted, depth + 1)
    else if (words?.trim()) messages.add(words)
  }

  function read(value: unknown, depth: number): void {
    if (depth > DEEPEST_WRAPPING) return
    if (typeof value === 'string') readText(value, depth)
    if (Array.isArray(value)) read(value[0], depth + 1)
    const fields = Fields.safeParse(value).data
    if (!fields) return
    const { code, type, param, message, error, errors, Message, detail, msg, loc, metadata } = fields
    for (const one of [code, type, param]) if (one !== undefined) labels.push(String(one))
    const invalidField = msg && loc ? `${loc.join('.')}: ${msg}` : msg
    const flagged = metadata?.reasons && `Flagged for ${metadata.reasons.join(', ')}`
    for (const inner of [message, Message, error, errors, detail, invalidField, flagged, metadata?.raw])
      read(inner, depth + 1)
  }

  read(body, 0)
  return { messages: [...messages], labels }
}
