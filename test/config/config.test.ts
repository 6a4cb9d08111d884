import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Ajv from 'ajv'
import { execa } from 'execa'
import fc from 'fast-check'
import { afterAll, describe, expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { loadConfig, parseConfig } from '../../src/config/load.ts'
import { UsageError } from '../../src/lib/errors.ts'
import { packageFile } from '../../src/lib/files.ts'

const EXAMPLE = readFileSync(packageFile('config/issue-triage.example.yaml'), 'utf8')
const folder = mkdtempSync(join(tmpdir(), 'triage-config-'))
afterAll(() => rmSync(folder, { recursive: true }))

let files = 0
function saved(content) {
  const file = join(folder, `${++files}.yaml`)
  writeFileSync(file, content)
  return file
}
const load = (content) => loadConfig(saved(content))

describe('the command line', () => {
  const TRACKER = 'youtrack: { url: "http://127.0.0.1:1" }'
  test.each([
    ['a wrong key', 'modle: {}', {}, 'modle: unknown key; did you mean model?'],
    ['a wrong value', 'timing: { sweep: 5 }', {}, 'timing.sweep: write a number and a unit'],
    ['a secret in the file', 'youtrack: { token: perm-abcdefgh }', {}, 'youtrack.token: unknown key; secrets come'],
    ['broken YAML', 'youtrack: "perm-abcdefgh\nmodel: [', {}, /is not valid YAML: .* line \d/],
    ['no webhook token', TRACKER, {}, 'WEBHOOK_TOKEN is not set. Set it or WEBHOOK_TOKEN_FILE'],
    ['no tracker token', TRACKER, { WEBHOOK_TOKEN: 'w' }, 'YOUTRACK_TOKEN is not set. Set it'],
    ['no model key', TRACKER, { WEBHOOK_TOKEN: 'w', YOUTRACK_TOKEN: 'y' }, 'OPENAI_API_KEY is not set. Set it'],
  ])('%s stops serve with exit 2, the key and the fix', async (_, text, env, message) => {
    const args = [packageFile('dist/cli/main.js'), 'serve', '--config', saved(text)]
    const { exitCode, all } = await execa(process.execPath, args, { env, extendEnv: false, reject: false, all: true })
    expect(all).toMatch(message)
    expect(all).not.toMatch(/\n\s+at |perm-abcdefgh/)
    expect(exitCode).toBe(2)
  })
})

describe('a mistake', () => {
  test.each([
    ['server: { port: "8080" }', 'server.port: write a number'],
    ['server: { port: 70000 }', 'server.port: write 65535 or less'],
    ['server: { openWebhook: yes }', 'server.openWebhook: write true or false'],
    ['concurrency: 0', 'concurrency: write 1 or more'],
    ['dataDir: ""', 'dataDir: fill it in'],
    ['model: gpt-6-luna', 'model: write keys with values'],
    ['model: { provider: acme }', 'model.provider: write one of openai, '],
    ['model: { maxTokens: 5 }', 'model.maxTokens: unknown key; the keys here are provider, name'],
    ['model: { price: { imput: 1 } }', 'model.price.imput: unknown key; did you mean input?'],
    ['model: { name: a, Name: b }', 'model.Name: unknown key; name stands here twice'],
    ['youtrack: { url: tracker.example.com }', 'youtrack.url: write a full address'],
    ['youtrack: { url: "https://tracker.example.com/issues?q=x" }', 'youtrack.url: leave out the part from ?'],
    ['agents: { coder: { command: codex exec } }', 'agents.coder.command: write a list'],
    ['members: { olga: { language: Russian } }', 'members.olga.language: write a language code'],
    ['members: { olga: {}, "@Olga": {} }', 'members.@Olga: it is listed twice'],
    ['projects: { DEMO: {}, demo: { triage: off } }', 'projects.demo: it is listed twice'],
    ['vault: { auth: approle }', 'vault.url: write a full address'],
    ['vault: { url: "https://vault.example.com", rol: a }', 'vault.rol: unknown key; did you mean role?'],
    ['- server', 'the file: write keys with values'],
  ])('%s', (text, message) => expect(() => load(text)).toThrow(message))

  test('is never a crash, whatever stands under a key', () => {
    const schema = JSON.parse(readFileSync(packageFile('config/issue-triage.schema.json'), 'utf8'))
    const paths = Object.entries(schema.properties).flatMap(([key, { properties = {} }]) => [
      [key],
      ...Object.keys(properties).map((inner) => [key, inner]),
    ])
    const property = fc.property(fc.constantFrom(...paths), fc.jsonValue(), (path, value) => {
      try {
        parseConfig(path.reduceRight((inner, key) => ({ [key]: inner }), value))
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError)
        expect(error.message).toContain(path[0])
      }
    })
    fc.assert(property, { seed: 1, numRuns: 300 })
  })
})

describe('a file as people save it', () => {
  const utf16 = Buffer.from(`\uFEFF${EXAMPLE}`, 'utf16le')
  test.each([
    ['with a BOM', `\uFEFF${EXAMPLE}`],
    ['with CRLF', EXAMPLE.replaceAll('\n', '\r\n')],
    ['as UTF-16LE', utf16],
    ['as UTF-16BE', Buffer.from(utf16).swap16()],
    ['with blank rows and trailing spaces', EXAMPLE.replaceAll('\n', '  \n\n')],
    [
      'with capitalised keys',
      EXAMPLE.replace(/\b(youtrack|dataDir|url|role|skills|minRisk):/g, (key) => key.toUpperCase()),
    ],
    [
      'with values in another case',
      EXAMPLE.replace(/openai|assigned-to-agent|5m|\bru\b/g, (word) => word.toUpperCase()),
    ],
    ['with a project key in lower case', EXAMPLE.replaceAll('DEMO', 'demo')],
    ['as JSON', JSON.stringify(parse(EXAMPLE))],
  ])('%s reads the same', (_, content) => expect(load(content)).toEqual(load(EXAMPLE)))

  test('a key with nothing after it counts as absent', () => {
    expect(load('server:\nignoreAuthors:\nagents:\nvault:\nbudget:\n  dailyUsd:\n')).toEqual(load(''))
  })

  test('merge keys share settings', () => {
    const { agents } = load('agents:\n  one: &base { skills: Go }\n  two: { <<: *base, available: false }')
    expect(agents.two).toMatchObject({ skills: 'Go', available: false })
  })
})

test.each([
  [{}, { input: 0.1, cached: 0.01, output: 0.5 }],
  [{ name: 'gpt-6.2-sol' }, { input: 2, cached: 0.1, output: 10 }],
  [{ name: 'openai/gpt-6.1-terra' }, { input: 1, cached: 0.05, output: 5 }],
  [
    { name: 'gpt-6.2-sol', price: { input: 3 } },
    { input: 3, output: 10 },
  ],
  [{ name: 'home-made' }, undefined],
])('the price of %j is %j', (model, price) => expect(load(stringify({ model })).model.price).toEqual(price))

describe('the shipped files', () => {
  test('the JSON Schema and the table of keys are current', async () => {
    const { exitCode, stderr } = await execa('node', [packageFile('scripts/generate.mjs'), '--check'], {
      reject: false,
    })
    expect([exitCode, stderr]).toEqual([0, ''])
  })

  test('the JSON Schema takes the example and an empty config, and refuses a wrong key', () => {
    const schema = JSON.parse(readFileSync(packageFile('config/issue-triage.schema.json'), 'utf8'))
    const validate = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: true }).compile(schema)
    expect([parse(EXAMPLE), {}, { members: null }, { modle: {} }].map((one) => validate(one))).toEqual([
      true,
      true,
      true,
      false,
    ])
  })

  test('the example shows the defaults', () => {
    const { youtrack, members, ignoreAuthors, agents, projects } = parse(EXAMPLE)
    const own = { youtrack: { url: youtrack.url }, members, ignoreAuthors, agents, projects }
    expect(load(EXAMPLE)).toEqual(load(stringify(own)))
  })

  test('the examples in docs/models.md load', () => {
    const blocks = [...readFileSync(packageFile('docs/models.md'), 'utf8').matchAll(/```yaml\n(.*?)```/gs)]
    const providers = blocks.map(([, text]) => load(text).model.provider)
    expect(providers).toEqual(
      'openai azure anthropic gemini deepseek openrouter ollama vllm lmstudio compatible'.split(' '),
    )
  })
})
