import sharp from 'sharp'
import { describe, expect, test } from 'vitest'
import { CLEAR } from '../support/points.ts'
import { startWorld } from '../support/world.ts'
import { inFrontOf, ollamaRoutes } from './client-rig.ts'

const PNG = await sharp({ create: { width: 64, height: 64, channels: 3, background: 'teal' } })
  .png()
  .toBuffer()
const withUsage = (usage) => ({ raw: { content: JSON.stringify(CLEAR), usage } })

async function triaged(world, { image = false, reply, status = 'ready', ...fields } = {}) {
  const issue = world.issue(fields)
  if (image) world.tracker.attach(issue.state, 'screen.png', 'image/png', PNG)
  if (reply) issue.reply = () => reply
  await issue.ping()
  await issue.becomes(status)
  return issue
}

describe('the request', () => {
  const SCHEMA = { type: 'json_schema', json_schema: { name: 'triage', strict: true, schema: expect.any(Object) } }
  const PLAIN = { response_format: SCHEMA, max_tokens: 6000 }
  const OPENAI = { response_format: SCHEMA, max_completion_tokens: 6000, store: false }
  const CACHING = { prompt_cache_options: { mode: 'explicit' }, prompt_cache_key: 'issue-triage-triage' }
  const UNCUT = { plugins: [{ id: 'context-compression', enabled: false }], provider: { require_parameters: true } }

  test.each([
    [
      { provider: 'openai', name: 'gpt-6-luna' },
      { ...OPENAI, ...CACHING },
    ],
    [
      { provider: 'openai', name: 'gpt-5.1', reasoningEffort: 'low' },
      { ...OPENAI, reasoning_effort: 'low' },
    ],
    [
      { provider: 'deepseek', name: 'deepseek-flash' },
      { ...PLAIN, response_format: { type: 'json_object' } },
    ],
    [
      { provider: 'openrouter', name: 'openai/gpt-6-luna' },
      { ...PLAIN, ...UNCUT },
    ],
    [{ provider: 'ollama', name: 'tiny', maxInputTokens: 20_000 }, PLAIN],
    [{ provider: 'compatible', name: 'tiny' }, PLAIN],
  ])('to %j', async (model, expected) => {
    const { calls } = await triaged(await startWorld({ config: { model } }), { image: true })
    const { messages, ...fields } = calls[0].body
    expect(fields).toEqual({ model: model.name, ...expected })
    expect(messages.map(({ role }) => role)).toEqual(['system', 'user'])
    const [system, user] = messages.map(({ content }) => content)
    const marked = [{ type: 'text', text: expect.any(String), prompt_cache_breakpoint: { mode: 'explicit' } }]
    expect(system).toEqual(expected.prompt_cache_key ? marked : expect.any(String))
    expect(calls[0].text.includes('"additionalProperties":false')).toBe(model.provider === 'deepseek')
    expect(user.at(-2).image_url).toEqual({
      url: expect.stringMatching(/^data:image\/(png|jpeg);base64,/),
      detail: 'high',
    })
    expect(user.at(-1).text).toContain('unpaid orders')
  })

  test('has a schema that strict mode takes', async () => {
    const { calls } = await triaged(await startWorld())
    const nodesOf = (node) => (node && typeof node === 'object' ? [node, ...Object.values(node).flatMap(nodesOf)] : [])
    const nodes = nodesOf(calls[0].body.response_format.json_schema.schema)
    const objects = nodes.filter(({ type }) => type === 'object')
    expect(objects.length).toBeGreaterThan(2)
    for (const one of objects)
      expect(one).toMatchObject({ required: Object.keys(one.properties), additionalProperties: false })
    expect(nodes.flatMap(Object.keys).filter((key) => /^(default|oneOf|allOf|not|if)$/.test(key))).toEqual([])
  })
})

describe('the cost', () => {
  const USED = { prompt_tokens: 10_000, completion_tokens: 1000 }
  const details = { cached_tokens: 6000, cache_write_tokens: 2000 }
  test.each([
    // 2000 × 1 + 6000 × 0.05 + 2000 × 1.25 + 1000 × 5
    ['cached and written tokens', { name: 'gpt-6.1-terra' }, { ...USED, prompt_tokens_details: details }, 0.0098],
    // 2000 × 0.3 + 8000 × 0.006 + 1000 × 1.2
    [
      'cache hits at DeepSeek',
      { provider: 'deepseek', name: 'deepseek-flash' },
      { ...USED, prompt_cache_hit_tokens: 8000 },
      0.001848,
    ],
    // 300000 × 2 × 0.1 + 1000 × 1.5 × 0.5
    ['a long prompt at OpenAI', {}, { ...USED, prompt_tokens: 300_000 }, 0.06075],
    ["OpenRouter's own figure", { provider: 'openrouter', name: 'new/model' }, { ...USED, cost: 0.04 }, 0.04],
    ['a reply without usage, at its worst', { price: { input: 0, output: 1 } }, null, 0.006],
  ])('counts %s', async (_, model, usage, usd) => {
    const world = await startWorld({ config: { model } })
    await triaged(world, { reply: withUsage(usage) })
    expect(await world.service.store.db.selectFrom('call').select('usd').execute()).toEqual([
      { usd: expect.closeTo(usd, 9) },
    ])
  })
})

describe.each(['ollama', 'compatible'])('Ollama, set up as %s,', (provider) => {
  test('is not believed after it cut the prompt or dropped an image', async () => {
    const world = await startWorld({ start: false })
    const baseUrl = await inFrontOf(world.model, ollamaRoutes(4096), { system_fingerprint: 'fp_ollama' })
    await world.serve({ model: { provider, baseUrl, name: 'tiny', maxInputTokens: 20_000 } })
    const description = 'The list is long. '.repeat(750)
    const saw = (tokens) => withUsage({ prompt_tokens: tokens, completion_tokens: 80 })
    const refused = await Promise.all([
      triaged(world, { description, reply: saw(4096), status: 'failed' }),
      triaged(world, { description, reply: saw(2050), status: 'failed' }),
      triaged(world, { image: true, status: 'failed' }),
    ])
    const reasons = await Promise.all(refused.map(async (issue) => (await issue.status()).reason))
    expect(reasons.join('\n')).toMatch(/to 4096 tokens.*OLLAMA_CONTEXT_LENGTH.*\n.*to 2050 tokens.*\n.*model.images/)
    expect(refused.flatMap((issue) => issue.comments())).toEqual([])
    await triaged(world, { description, reply: saw(4000) })
  })
})
