import { z } from 'zod'
import { Fault } from '../lib/errors.ts'
import type { Model } from '../model/client.ts'
import { isNamed, loadedWindow } from '../model/ollama.ts'
import { besideApi } from '../model/providers.ts'

const maybe = <Value extends z.ZodType>(value: Value) => value.optional().catch(undefined)
const perMillion = z.coerce
  .number()
  .min(0)
  .transform((usdPerToken) => Number((usdPerToken * 1e6).toPrecision(6)))

/** OpenAI gives a shutdown date, OpenRouter that with a window and a price, llama.cpp, vLLM and LM Studio a window. */
const Listed = z
  .object({
    id: z.string(),
    owned_by: maybe(z.string()),
    shutdown_date: maybe(z.string()),
    expiration_date: maybe(z.string()),
    context_length: maybe(z.number()),
    max_model_len: maybe(z.number()),
    loaded_context_length: maybe(z.number()),
    meta: maybe(z.object({ n_ctx: z.number() })),
    pricing: maybe(z.object({ prompt: perMillion, completion: perMillion })),
  })
  .transform((row) => ({
    // Gemini lists `models/<name>`, and is called by the name alone.
    id: row.id.replace(/^models\//, ''),
    isLlamaCpp: row.owned_by === 'llamacpp',
    shutdown: row.shutdown_date ?? row.expiration_date,
    window: row.context_length ?? row.max_model_len ?? row.loaded_context_length ?? row.meta?.n_ctx,
    price: row.pricing && { input: row.pricing.prompt, output: row.pricing.completion },
  }))
export type Listed = z.output<typeof Listed>

const Props = z.object({ default_generation_settings: z.object({ n_ctx: z.number() }) })

/** Undefined for a provider that has no useful list. */
export async function listModels(model: Model): Promise<Listed[] | undefined> {
  const { modelList = { path: '/models', atRoot: false } } = model.provider
  if (!modelList) return undefined
  const route = modelList.atRoot ? besideApi(model.provider, modelList.path) : modelList.path
  const listing = z.object({ data: z.array(Listed).nullable() }).safeParse(await model.read(route))
  if (!listing.success) throw new Fault('model', `Its ${modelList.path} is not a list of models.`)
  return listing.data.data ?? []
}

/** llama.cpp serves its one model under any name. */
export const findModel = (listing: Listed[], name: string): Listed | undefined =>
  listing.find(
    ({ id, isLlamaCpp }) => isNamed(id, name.replace(/^models\//, '')) || (isLlamaCpp && listing.length === 1),
  )

/** The window that the server has now. Ask after a call, which makes Ollama load the model. */
export async function servedWindow(model: Model, listed: Listed | undefined): Promise<number | undefined> {
  if (model.provider.cutsSilently) return loadedWindow(model, model.provider)
  if (listed?.window || !listed?.isLlamaCpp) return listed?.window
  return Props.safeParse(await model.read(besideApi(model.provider, '/props'))).data?.default_generation_settings.n_ctx
}
