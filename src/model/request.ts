import { jsonSchemasOf } from './json-schema.ts'
import type { Part, Prompt } from './prompt.ts'
import { renderPrompt } from './prompt-file.ts'
import type { Provider } from './providers.ts'

const EXPLICIT = { mode: 'explicit' }

export interface Message {
  role: 'system' | 'user' | 'assistant'
  content: string | object[]
}

/** The body of a Chat Completions request. */
export interface ChatRequest {
  model: string
  messages: Message[]
  [field: string]: unknown
}

export function buildRequest<Reply>(
  provider: Provider,
  { name, system, stable, content, schema }: Prompt<Reply>,
  redact: (text: string) => string,
): ChatRequest {
  const { compact, portable } = jsonSchemasOf(schema)
  const jsonSchema = provider.takesTypeLists ? compact : portable
  const schemaNote = provider.showsSchema ? [] : [renderPrompt('json-schema', { schema: JSON.stringify(compact) })]
  const prefix = redact([system, ...schemaNote, ...(stable ? [stable] : [])].join('\n\n'))
  const toPart = (part: Part) =>
    typeof part === 'string'
      ? { type: 'text', text: redact(part) }
      : { type: 'image_url', image_url: { url: part.dataUrl, detail: 'high' } }
  const textOnly = content.every((part) => typeof part === 'string')
  return {
    model: provider.name,
    messages: [
      {
        role: 'system',
        content: provider.marksCache ? [{ type: 'text', text: prefix, prompt_cache_breakpoint: EXPLICIT }] : prefix,
      },
      // Servers for models without vision may take only a string.
      { role: 'user', content: textOnly ? redact(content.join('\n')) : content.map(toPart) },
    ],
    response_format:
      provider.responseFormat === 'json_schema'
        ? { type: 'json_schema', json_schema: { name, strict: true, schema: jsonSchema } }
        : { type: 'json_object' },
    [provider.outputLimitField]: provider.maxOutputTokens,
    ...(provider.reasoningEffort && { reasoning_effort: provider.reasoningEffort }),
    ...(provider.marksCache && { prompt_cache_options: EXPLICIT, prompt_cache_key: `issue-triage-${name}` }),
    ...provider.extraFields,
  }
}
