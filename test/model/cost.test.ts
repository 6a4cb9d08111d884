import { expect, test } from 'vitest'
import { completion, startClient } from './client-rig.ts'

const USED = { prompt_tokens: 10_000, completion_tokens: 1000 }
const PER_OUTPUT = { provider: 'compatible', price: { input: 0, output: 1 } }
const reasoning = (tokens) => ({ completion_tokens_details: { reasoning_tokens: tokens } })

test.each([
  // 2000 × 1 + 6000 × 0.05 + 2000 × 1.25 + 1000 × 5
  [
    'cached and written tokens',
    { name: 'gpt-6.1-terra' },
    { ...USED, prompt_tokens_details: { cached_tokens: 6000, cache_write_tokens: 2000 } },
    0.0098,
  ],
  // 2000 × 0.3 + 8000 × 0.006 + 1000 × 1.2
  [
    'cache hits at DeepSeek',
    { provider: 'deepseek', name: 'deepseek-flash' },
    { ...USED, prompt_cache_hit_tokens: 8000 },
    0.001848,
  ],
  // 300000 × 2 × 0.1 + 1000 × 1.5 × 0.5
  ['a long prompt at OpenAI', {}, { ...USED, prompt_tokens: 300_000 }, 0.06075],
  ["OpenRouter's own figure", { provider: 'openrouter', name: 'openai/gpt-6-luna' }, { ...USED, cost: 0.04 }, 0.04],
  ['a reply without usage at its worst', PER_OUTPUT, null, 0.006],
  ['a usage of zeros at its worst', PER_OUTPUT, { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 }, 0.006],
  ['reasoning within the completion once', PER_OUTPUT, { ...USED, total_tokens: 11_000, ...reasoning(800) }, 0.001],
  ['reasoning that only the total shows', PER_OUTPUT, { ...USED, total_tokens: 14_000 }, 0.004],
  [
    'reasoning in the total and the details once',
    PER_OUTPUT,
    { ...USED, total_tokens: 11_800, ...reasoning(800) },
    0.0018,
  ],
  ['reasoning that only the details show', PER_OUTPUT, { ...USED, total_tokens: 11_000, ...reasoning(3000) }, 0.004],
  ['reasoning at the top of the usage', PER_OUTPUT, { ...USED, reasoning_tokens: 3000 }, 0.004],
  ['a usage with no completion', PER_OUTPUT, { prompt_tokens: 10_000, total_tokens: 12_000 }, 0.002],
  ['a self-hosted model as free', { provider: 'vllm', name: 'deepseek-flash' }, USED, 0],
])('the budget counts %s', async (_, settings, usage, usd) => {
  const rig = await startClient(settings, () => completion({}, {}, usage))
  await rig.ask()
  expect(rig.charges).toMatchObject([{ usd: expect.closeTo(usd, 9), ran: true }])
})
