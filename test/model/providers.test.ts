import { Ajv } from 'ajv'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { z } from 'zod'
import { PROVIDERS } from '../../src/config/known-models.ts'
import { Reply } from '../../src/judge/index.ts'
import { UsageError } from '../../src/lib/errors.ts'
import { createModel } from '../../src/model/client.ts'
import { jsonSchemasOf } from '../../src/model/json-schema.ts'
import { completion, GOOD, IMAGE, KEY, ollamaRoutes, refusal, startClient } from './client-rig.ts'

const PRICED = { name: 'team-model', maxInputTokens: 20_000, price: { input: 1, output: 5 } }
const JSON_TEXT = JSON.stringify(GOOD)
const unsupported = (param, wanted) =>
  refusal(400, {
    param,
    message: `Unsupported parameter: '${param}' is not supported with this model. Use '${wanted}' instead.`,
  })
const promptHasSchema = ({ messages }) => JSON.stringify(messages[0]).includes('additionalProperties')
const hasTypeList = ({ response_format }) => JSON.stringify(response_format).includes('"type":[')
const hasBounds = (body) => /minimum|maximum/.test(JSON.stringify(body))
/** A model that is not shown the schema can only guess. */
const ifShownSchema = (body, message) => completion(promptHasSchema(body) ? message : { content: 'Looks fine.' })

const SCHEMA = { type: 'json_schema', json_schema: { name: 'verdict', strict: true, schema: expect.any(Object) } }
const PLAIN = { response_format: SCHEMA, max_tokens: 6000 }
const REASONING = { response_format: SCHEMA, max_completion_tokens: 6000 }
const UNCUT = { plugins: [{ id: 'context-compression', enabled: false }], provider: { require_parameters: true } }
const takesNoMaxTokens = (body) =>
  'max_tokens' in body ? unsupported('max_tokens', 'max_completion_tokens') : completion()

/** For each provider: the fields that it is sent, and a model-written mock of its habits. */
const SERVERS = {
  openai: [{ ...REASONING, store: false }, takesNoMaxTokens],
  azure: [REASONING, takesNoMaxTokens],
  anthropic: [PLAIN, (body) => ifShownSchema(body, { content: `\`\`\`json\n${JSON_TEXT}\n\`\`\`` })],
  gemini: [PLAIN, (body) => ('store' in body || hasTypeList(body) ? refusal(400) : completion())],
  deepseek: [{ ...PLAIN, response_format: { type: 'json_object' } }, ifShownSchema],
  openrouter: [{ ...PLAIN, ...UNCUT }, (body) => (hasBounds(body) ? refusal(400) : completion())],
  ollama: [PLAIN, (body) => (body?.messages ? ifShownSchema(body) : refusal(404))],
  vllm: [PLAIN, (body) => ifShownSchema(body, { content: `<think>Hm.</think>${JSON_TEXT}` })],
  lmstudio: [
    PLAIN,
    (body) => (hasTypeList(body) ? refusal(400) : ifShownSchema(body, { content: '', reasoning_content: JSON_TEXT })),
  ],
  compatible: [PLAIN, ifShownSchema],
}

describe('the request', () => {
  test.each(PROVIDERS)('to %s is answered at the first call', async (provider) => {
    vi.stubEnv('OPENAI_ORG_ID', 'org-team')
    onTestFinished(() => void vi.unstubAllEnvs())
    const [expected, answer] = SERVERS[provider]
    const rig = await startClient({ ...PRICED, provider }, (body) => answer(body))
    expect(await rig.ask([IMAGE, 'An issue.'])).toEqual({ reply: GOOD })
    expect(rig.charges).toHaveLength(1)
    const [{ headers, body }] = rig.requests
    const { messages, ...fields } = body
    expect(fields).toEqual({ model: 'team-model', ...expected })
    expect(hasBounds(body)).toBe(false)
    expect(promptHasSchema(body)).toBe(!['openai', 'azure', 'gemini', 'openrouter'].includes(provider))
    expect(headers.authorization).toBe(`Bearer ${KEY}`)
    expect('openai-organization' in headers).toBe(provider === 'openai')
    const image = { type: 'image_url', image_url: { url: IMAGE.dataUrl, detail: 'high' } }
    expect(messages).toEqual([
      { role: 'system', content: expect.any(String) },
      { role: 'user', content: [image, { type: 'text', text: 'An issue.' }] },
    ])
  })

  test.each([
    ['openai', 'gpt-6-luna', true],
    ['openai', 'gpt-5.1', false],
    ['azure', 'gpt-6-luna', false],
  ])('to %s for %s marks the cache: %s', async (provider, name, marks) => {
    const rig = await startClient({ ...PRICED, provider, name, reasoningEffort: 'max' })
    await rig.ask()
    const { messages, prompt_cache_options, prompt_cache_key, reasoning_effort } = rig.requests[0].body
    const explicit = { mode: 'explicit' }
    const marked = [
      [{ type: 'text', text: 'Judge it.', prompt_cache_breakpoint: explicit }],
      explicit,
      'issue-triage-verdict',
    ]
    expect([messages[0].content, prompt_cache_options, prompt_cache_key]).toEqual(
      marks ? marked : ['Judge it.', undefined, undefined],
    )
    expect(reasoning_effort).toBe('max')
  })

  test.each([
    ['azure', '/', '/openai/v1'],
    ['azure', '/openai/v1/', '/openai/v1'],
    ['azure', '/openai/deployments/team/chat/completions?api-version=2025-01-01-preview', '/openai/v1'],
    ['azure', '/gateway/openai/responses?api-version=preview', '/gateway/openai/v1'],
    ['lmstudio', '', '/v1'],
    ['compatible', '/api/v1/chat/completions', '/api/v1'],
    ['compatible', '', ''],
  ])('to %s at "%s" goes to "%s"', async (provider, path, root) => {
    const rig = await startClient({ provider, path })
    await rig.ask()
    expect(rig.requests[0].url).toBe(`${root}/chat/completions`)
  })

  const extraField = {
    status: 422,
    body: { detail: [{ loc: ['body', 'max_tokens'], msg: 'Extra inputs are not permitted' }] },
  }
  test.each([
    ['compatible', 'max_tokens', unsupported('max_tokens', 'max_completion_tokens'), REASONING],
    ['compatible', 'max_tokens', extraField, REASONING],
    [
      'azure',
      'max_completion_tokens',
      refusal(400, { message: 'Unrecognized request argument supplied: max_completion_tokens' }),
      PLAIN,
    ],
    [
      'compatible',
      'response_format',
      refusal(400, { message: 'This response_format type is unavailable now' }),
      { max_tokens: 6000 },
    ],
  ])('to %s does without %s once it is refused', async (provider, field, refused, expected) => {
    const rig = await startClient({ provider }, (body) => (field in body ? refused : completion()))
    await Promise.all([rig.ask(), rig.ask()])
    const before = rig.requests.length
    await rig.ask()
    expect(rig.requests).toHaveLength(before + 1)
    const { model, messages, ...fields } = rig.requests.at(-1).body
    expect(fields).toEqual(expected)
    expect(rig.charges.filter(({ ran, usd }) => ran || usd > 0)).toHaveLength(3)
  })

  test('fails, with the reason, if the server takes neither output limit', async () => {
    const rig = await startClient({ provider: 'compatible' }, () => unsupported('max_tokens', 'max_completion_tokens'))
    expect((await rig.faultOf()).message).toContain('Unsupported parameter')
    expect(rig.requests).toHaveLength(2)
  })
})

describe('the schema', () => {
  const nodesOf = (node) => (node && typeof node === 'object' ? [node, ...Object.values(node).flatMap(nodesOf)] : [])

  test.each(['compact', 'portable'])('of the triage reply suits strict mode, when %s', (spelling) => {
    const nodes = nodesOf(jsonSchemasOf(Reply)[spelling])
    const objects = nodes.filter(({ properties }) => properties)
    expect(objects.length).toBeGreaterThan(2)
    for (const one of objects)
      expect(one).toMatchObject({ required: Object.keys(one.properties), additionalProperties: false })
    const refused = /^(default|oneOf|allOf|not|if|multipleOf|(min|max)(imum|Items|Length)|exclusiveM.*)$/
    expect(nodes.flatMap(Object.keys).filter((key) => refused.test(key))).toEqual([])
  })

  test('means the same in both spellings, and keeps a field that is named like a keyword', () => {
    const { compact, portable } = jsonSchemasOf(
      z.object({
        minimum: z.int().gt(0).nullable().describe('Kept.'),
        hold: z
          .object({ reason: z.enum(['done']).nullable(), text: z.string().nullable() })
          .nullable()
          .default(null),
        look: z.array(z.string().min(1)).max(3).nullable(),
      }),
    )
    expect(compact.properties.minimum).toEqual({ type: ['integer', 'null'], description: 'Kept.' })
    expect(JSON.stringify(compact).match(/anyOf/g)).toHaveLength(1)
    expect(JSON.stringify(portable)).not.toContain('"type":[')
    const nulls = { minimum: null, hold: null, look: null }
    const values = [
      nulls,
      { minimum: 0, hold: { reason: null, text: null }, look: [''] },
      { ...nulls, hold: { reason: 'no', text: '' } },
      {},
    ]
    for (const schema of [compact, portable])
      expect(values.map((value) => new Ajv().validate(schema, value))).toEqual([true, true, false, false])
  })
})

describe('no request is sent', () => {
  test.each([
    { name: 'house-model' },
    { name: 'house-model', price: { input: 1 } },
    { name: 'house-model', provider: 'compatible' },
    { name: 'big:120b-cloud', provider: 'ollama', maxInputTokens: 9000 },
  ])('for %j, whose price is not known', async (settings) => {
    const rig = await startClient(settings)
    expect(rig.model.requireKey).toThrow(/model\.price/)
    expect(await rig.faultOf()).toBeInstanceOf(UsageError)
    expect(rig.requests).toEqual([])
  })

  test('without a config file, though one can still be written to a file', async () => {
    const rig = await startClient()
    const model = createModel({ ...rig.config.model, hasConfigFile: false }, rig.secrets)
    const prompt = { name: 'any', system: '', content: [], schema: z.object({}) }
    expect(model.requireKey).toThrow(/no config file/)
    await expect(model.ask(prompt)).rejects.toThrow(UsageError)
    await expect(model.read('/models')).rejects.toThrow(UsageError)
    expect([model.request(prompt).model, rig.requests]).toEqual(['gpt-6-luna', []])
  })
})

test.each(['ollama', 'compatible'])(
  'Ollama, set up as %s, is not believed after it cut the prompt or dropped an image',
  async (provider) => {
    let seen = 0
    const rig = await startClient({ ...PRICED, provider, name: 'tiny' }, (_, number) => {
      const { body } = completion({}, {}, { prompt_tokens: seen, completion_tokens: 80 })
      return {
        status: 200,
        body: ollamaRoutes(4096)[rig.requests[number - 1].url] ?? { ...body, system_fingerprint: 'fp_ollama' },
      }
    })
    const long = 'The list is long. '.repeat(750)
    for (seen of [4096, 2050])
      expect((await rig.faultOf(long)).message).toMatch(new RegExp(`to ${seen} tokens.*OLLAMA_CONTEXT_LENGTH`))
    seen = 4000
    expect((await rig.faultOf([IMAGE, long])).message).toContain('model.images')
    expect(await rig.ask(long)).toEqual({ reply: GOOD })
  },
)
