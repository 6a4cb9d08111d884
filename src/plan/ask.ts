import type { Model } from '../model/client.ts'
import type { Prompt } from '../model/prompt.ts'
import { patiently } from '../retry.ts'

export const ask = async <Reply>(model: Model, prompt: Prompt<Reply>, signal?: AbortSignal): Promise<Reply> =>
  (await patiently(() => model.ask(prompt, { signal }), signal)).reply
