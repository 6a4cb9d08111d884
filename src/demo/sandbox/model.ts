import { type Answer, createServer, delay, deliver, listen, type Outcome } from './http.ts'
import { fillNulls, type JsonSchema } from './model-schema.ts'
import { type ImagePart, imageTokens, textTokens } from './model-tokens.ts'

interface ContentPart {
  text?: string
  image_url?: ImagePart
}

export interface ChatRequest {
  model: string
  messages: { role: string; content: string | ContentPart[] | null }[]
  response_format?: { type: string; json_schema?: { name: string; schema: JsonSchema } }
  [option: string]: unknown
}

export interface ModelCall {
  body: ChatRequest
  /** The text of all messages. */
  text: string
  /** Data URLs. */
  images: string[]
  inputTokens: number
  /** 0 until the script has replied. */
  outputTokens: number
  at: number
}

interface Message {
  content: string | null
  finishReason?: string
  refusal?: string
  /** `null` leaves the usage out. */
  usage?: object | null
}

/** What a script returns as `{ raw }` to set the message, or the whole HTTP reply, by itself. */
export type RawReply = Message | Outcome

export interface ModelOptions {
  /** Returns the value to send as JSON in the message, or `{ raw }`. May be async. */
  reply: (call: ModelCall) => unknown
  latencyMs?: (call: ModelCall) => number
  key?: string
}

export type Model = Awaited<ReturnType<typeof startModel>>

const apiError = (status: number, code: string, message: string): Answer => ({
  status,
  body: { error: { message, type: 'invalid_request_error', param: null, code } },
})

/** Starts a scripted stand-in for the Chat Completions API on loopback. */
export async function startModel({ reply, latencyMs, key = 'sk-sandbox-model-key' }: ModelOptions) {
  const server = createServer()
  const model = {
    url: '',
    key,
    reply,
    /** What `GET /v1/models` lists. A call may name any model. */
    names: ['gpt-6-luna'],
    calls: [] as ModelCall[],
    close: (): Promise<void> => server.close(),
  }

  server.addHook('preHandler', async ({ headers }, response) => {
    if (headers.authorization === `Bearer ${model.key}`) return
    return deliver(response, apiError(401, 'invalid_api_key', 'Incorrect API key provided.'))
  })

  server.get('/v1/models', () => ({
    object: 'list',
    data: model.names.map((id) => ({ id, object: 'model', created: 0, owned_by: 'sandbox' })),
  }))

  server.post<{ Body: ChatRequest }>('/v1/chat/completions', async ({ body }, response) => {
    const call = await readCall(body).catch(() => undefined)
    if (!call) return deliver(response, apiError(400, 'invalid_value', 'A message or an image cannot be read.'))
    model.calls.push(call)
    const raw = toRaw(await model.reply(call), body)
    const outcome = 'status' in raw || 'hang' in raw || 'drop' in raw ? raw : complete(call, raw)
    await delay(latencyMs?.(call) ?? 0)
    return deliver(response, outcome)
  })

  model.url = `${await listen(server)}/v1`
  return model
}

async function readCall(body: ChatRequest): Promise<ModelCall> {
  const at = Date.now()
  const parts = body.messages.flatMap(({ content }): ContentPart[] =>
    typeof content === 'string' ? [{ text: content }] : (content ?? []),
  )
  const text = parts.flatMap((part) => part.text ?? []).join('\n')
  const images = parts.flatMap((part) => part.image_url ?? [])
  // Providers bill the reply's schema as input.
  const schema = JSON.stringify(body.response_format?.json_schema?.schema) ?? ''
  const perImage = await Promise.all(images.map(imageTokens))
  const inputTokens = perImage.reduce((sum, tokens) => sum + tokens, textTokens(text + schema))
  return { body, text, images: images.map(({ url }) => url), inputTokens, outputTokens: 0, at }
}

function toRaw(scripted: unknown, request: ChatRequest): RawReply {
  if (typeof scripted === 'object' && scripted !== null && 'raw' in scripted) return scripted.raw as RawReply
  return { content: JSON.stringify(fillNulls(scripted, request.response_format?.json_schema?.schema)) }
}

function complete(call: ModelCall, { content = null, finishReason = 'stop', refusal, usage }: Message): Answer {
  call.outputTokens = textTokens(content ?? '')
  const counted = {
    prompt_tokens: call.inputTokens,
    completion_tokens: call.outputTokens,
    total_tokens: call.inputTokens + call.outputTokens,
  }
  const message = { role: 'assistant', content, refusal: refusal ?? null }
  return {
    status: 200,
    body: {
      id: `chatcmpl-${call.at}`,
      object: 'chat.completion',
      created: Math.floor(call.at / 1000),
      model: call.body.model,
      choices: [{ index: 0, message, finish_reason: finishReason }],
      ...(usage !== null && { usage: usage ?? counted }),
    },
  }
}
