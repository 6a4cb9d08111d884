import { afterAll, expect, test } from 'vitest'
import { parseConfig } from '../../src/config/load.ts'
import { openSecrets } from '../../src/config/secrets.ts'
import { startModel } from '../../src/demo/sandbox/model.ts'
import { createModel } from '../../src/model/client.ts'
import { checkModel } from '../../src/setup/check-model.ts'
import { inFrontOf, LLAMA_CPP, ollamaRoutes } from '../model/client-rig.ts'
import { CLEAR } from '../support/points.ts'

const LOCAL = { name: 'tiny', maxInputTokens: 20_000, price: { input: 0, output: 0 } }
const listing = (row) => ({ '/v1/models': { data: [row] } })
const routed = { id: 'new/model', context_length: 32_768, pricing: { prompt: '0.000003', completion: '0.000015' } }
const olderLlama = {
  ...listing({ id: 'a.gguf', owned_by: 'llamacpp' }),
  '/props': { default_generation_settings: { n_ctx: 4096 } },
}

const scripted = await startModel({ reply: () => CLEAR })
afterAll(() => scripted.close())

test.each([
  ['Ollama, sound', { ...LOCAL, provider: 'ollama', images: false }, ollamaRoutes(26_000), []],
  [
    'Ollama',
    { ...LOCAL, provider: 'ollama' },
    ollamaRoutes(4096),
    [/^fail .*model.images/, /^fail .*OLLAMA_CONTEXT_LENGTH=26000/],
  ],
  [
    'llama.cpp',
    { ...LOCAL, provider: 'compatible' },
    { '/v1/models': LLAMA_CPP.models },
    [/^fail .*is 8192.*--ctx-size 26000/, /^unchecked The price/],
  ],
  ['an older llama.cpp', { ...LOCAL, provider: 'compatible' }, olderLlama, [/^fail .*is 4096/, /^unchecked The price/]],
  [
    'OpenRouter',
    { provider: 'openrouter', name: routed.id, price: { input: 0.1, output: 0.5 } },
    listing(routed),
    [/^fail .*is 32768/, /^warn .*input: 3, output: 15/],
  ],
  [
    'vLLM',
    { provider: 'vllm', name: 'tiny' },
    listing({ id: 'tiny', max_model_len: 8192 }),
    [/^fail .*is 8192.*--max-model-len 66000/],
  ],
  [
    'LM Studio',
    { provider: 'lmstudio', name: 'tiny' },
    { '/api/v0/models': { data: [{ id: 'tiny', max_context_length: 131_072, loaded_context_length: 4096 }] } },
    [/^fail .*is 4096.*context length of 66000/],
  ],
  [
    'Gemini',
    { ...LOCAL, provider: 'gemini' },
    listing({ id: 'models/tiny' }),
    [/^unchecked .*window/, /^unchecked The price/],
  ],
  [
    'Azure, whose list has no deployments',
    { provider: 'azure' },
    listing({ id: 'a-base-model' }),
    [/^unchecked .*no list/],
  ],
  [
    'a gateway that tells nothing',
    { provider: 'compatible' },
    { '/v1/models': {} },
    [/^unchecked .*no list/, /^unchecked .*window/],
  ],
  [
    'a retired model',
    {},
    listing({ id: 'gpt-6-luna', shutdown_date: '2020-01-14' }),
    [/^fail .*shut down on 2020-01-14/],
  ],
  ['a retiring model', {}, listing({ id: 'gpt-6-luna', shutdown_date: '2999-01-14' }), [/^warn .*will be shut down/]],
  ['a limit below the instructions', { maxInputTokens: 100 }, {}, [/^fail The instructions alone/]],
])('what doctor finds on %s', async (_, model, routes, expected) => {
  const config = parseConfig({ model: { ...model, baseUrl: await inFrontOf(scripted, routes) } })
  const findings = await checkModel(
    config,
    createModel(config.model, await openSecrets(config, { OPENAI_API_KEY: scripted.key })),
  )
  const problems = findings.filter(({ level }) => level !== 'ok').map(({ level, text }) => `${level} ${text}`)
  expect(problems).toEqual(expected.map((pattern) => expect.stringMatching(pattern)))
})
