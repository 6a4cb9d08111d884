import { expect, test } from 'vitest'
import { parseConfig } from '../../src/config/load.ts'
import { openSecrets } from '../../src/config/secrets.ts'
import { createModel } from '../../src/model/client.ts'
import { checkModel } from '../../src/setup/check-model.ts'
import { inFrontOf, LLAMA_CPP, ollamaRoutes } from '../model/client-rig.ts'
import { startWorld } from '../support/world.ts'

const LOCAL = { name: 'tiny', maxInputTokens: 20_000, price: { input: 0, output: 0 } }
const listing = (row) => ({ '/v1/models': { data: [row] } })
const routed = { id: 'new/model', context_length: 32_768, pricing: { prompt: '0.000003', completion: '0.000015' } }
const olderLlama = {
  ...listing({ id: 'a.gguf', owned_by: 'llamacpp' }),
  '/props': { default_generation_settings: { n_ctx: 4096 } },
}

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
    { provider: 'openrouter', name: routed.id },
    listing(routed),
    [/^fail .*is 32768/, /^warn .*input: 3, output: 15/],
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
  const world = await startWorld({ start: false })
  const config = parseConfig({ model: { ...model, baseUrl: await inFrontOf(world.model, routes) } })
  const findings = await checkModel(config, createModel(config.model, await openSecrets(config, world.env)))
  const problems = findings.filter(({ level }) => level !== 'ok').map(({ level, text }) => `${level} ${text}`)
  expect(problems).toEqual(expected.map((pattern) => expect.stringMatching(pattern)))
})
