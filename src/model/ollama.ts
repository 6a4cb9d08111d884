// Ollama answers 200 after it has cut a prompt or dropped its images. Only its own API, beside /v1, gives that away.
import { z } from 'zod'
import { Fault } from '../lib/errors.ts'
import { NoVision } from './api-faults.ts'
import type { Connection } from './connection.ts'
import { besideApi, type Provider } from './providers.ts'
import type { ChatRequest } from './request.ts'
import { countTokens } from './tokens.ts'

/** A server that saw less than this share of our count has cut the prompt. Tokenizers differ by less. */
const LEAST_SHARE_SEEN = 0.6
/** No window is this small, and the count of a short prompt is mostly the allowance for framing. */
const NEVER_CUT_TOKENS = 500

const Loaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number().optional() })) })
const Shown = z.object({ capabilities: z.array(z.string()) })

type Api = Pick<Connection, 'read'>

const FromOllama = z.object({ system_fingerprint: z.literal('fp_ollama') })

/** Ollama may also be set up as `compatible`. */
export const isFromOllama = (reply: unknown): boolean => FromOllama.safeParse(reply).success

/** Ollama adds `:latest` to a name without a tag. */
export const isNamed = (id: string, name: string): boolean => id === name || id === `${name}:latest`

/** A gateway in front may pass on nothing but /v1. */
const unlessRefused = (error: unknown) => (error instanceof Fault ? undefined : Promise.reject(error))

/** Known only while the model is loaded, as it is after a call. */
export async function loadedWindow(api: Api, provider: Provider): Promise<number | undefined> {
  const loaded = Loaded.safeParse(await api.read(besideApi(provider, '/api/ps')).catch(unlessRefused)).data
  return loaded?.models.find(({ name }) => isNamed(name, provider.name))?.context_length
}

async function refuseIfNoVision(api: Api, provider: Provider): Promise<void> {
  const shown = await api.read(besideApi(provider, '/api/show'), { model: provider.name }).catch(unlessRefused)
  if (Shown.safeParse(shown).data?.capabilities.includes('vision') === false) throw new NoVision()
}

/** Some releases cut a prompt to fill the window exactly, and others to about half of it. */
async function refuseIfCut(api: Api, provider: Provider, body: ChatRequest, seen: number): Promise<void> {
  // Each model counts images its own way, so only the text counts.
  const texts = body.messages.flatMap(({ content }) =>
    typeof content === 'string' ? content : content.flatMap((part) => ('text' in part ? String(part.text) : [])),
  )
  const [sent, window] = await Promise.all([countTokens(texts, provider.maxInputTokens), loadedWindow(api, provider)])
  const fillsWindow = window !== undefined && seen >= window - 1
  if (!fillsWindow && (sent < NEVER_CUT_TOKENS || seen >= LEAST_SHARE_SEEN * sent)) return
  const remedy = 'Raise OLLAMA_CONTEXT_LENGTH to model.maxInputTokens plus model.maxOutputTokens.'
  throw new Fault('model', `The model's server cut the prompt to ${seen} tokens. ${remedy}`)
}

/** `seen` is the reply's count of input tokens, if it has one. */
export async function refuseIfIncomplete(api: Api, provider: Provider, body: ChatRequest, seen: number | undefined) {
  const hasImages = body.messages.some(
    ({ content }) => Array.isArray(content) && content.some((part) => 'image_url' in part),
  )
  if (hasImages) await refuseIfNoVision(api, provider)
  if (seen) await refuseIfCut(api, provider, body, seen)
}
