import { withRetries } from '../../lib/retry.ts'
import type { Model } from '../../model/client.ts'
import type { Prompt } from '../../model/prompt.ts'

export const ask = async <Reply>(model: Model, prompt: Prompt<Reply>, signal?: AbortSignal): Promise<Reply> =>
  (await withRetries(() => model.ask(prompt, { signal }), signal)).reply
