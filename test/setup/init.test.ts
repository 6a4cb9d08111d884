import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { loadConfig } from '../../src/config/load.ts'
import { packageFile } from '../../src/lib/files.ts'
import { configText } from '../../src/setup/config-text.ts'
import { createInterview } from '../../src/setup/interview.ts'
import { startWorld } from '../support/world.ts'

async function setUp() {
  const world = await startWorld({ start: false })
  const { tracker, folder } = world
  tracker.project('OPS', { lead: 'otto' })
  tracker.project('HELP', { helpdesk: true })
  tracker.createIssue({ summary: 'One', reporter: 'ann', assignee: ['olga', '007'] })
  tracker.createIssue({ summary: 'Two', reporter: 'guest' })
  const run = (...args) =>
    execa(process.execPath, [packageFile('dist/cli/main.js'), ...args], {
      cwd: folder,
      env: world.env,
      extendEnv: false,
      reject: false,
      all: true,
      stdin: 'ignore',
    })
  const init = (...flags) => run('init', '--yes', '--url', tracker.url, ...flags)
  return { world, run, init, file: join(folder, 'config/issue-triage.yaml') }
}

test('it writes a config from the tracker that doctor passes, and never overwrites it', async () => {
  const { world, run, init, file } = await setUp()
  const flags = ['--projects', 'demo', '--language', 'de', '--model', 'gpt-6.1-terra', '--base-url', world.model.url]
  const { exitCode, all } = await init(...flags)
  expect(all).toMatch(/"triage: waiting".*pack-app.*DEMO\..*Bot login to triage-bot, but leave it empty.*doctor/s)
  expect(exitCode).toBe(0)

  const config = loadConfig(file)
  expect(config).toMatchObject({ language: 'de', youtrack: { url: world.tracker.url } })
  expect(config.model.price).toEqual({ input: 1, cached: 0.05, output: 5 })
  expect(config.projects).toMatchObject({ DEMO: { triage: 'assigned-to-agent' }, OPS: { triage: 'off' } })
  expect(config.members).toEqual({ lee: { role: 'lead of DEMO' }, '007': { role: '' }, olga: { role: '' } })
  const text = readFileSync(file, 'utf8')
  expect(text).toContain('# ann: { role: "" }  # Ann')
  expect(text).not.toMatch(/guest|perm-/)
  expect(world.tracker.requests.every(({ method }) => method === 'GET')).toBe(true)
  expect((await run('doctor')).exitCode).toBe(0)

  writeFileSync(file, '# mine')
  expect(await init()).toMatchObject({ exitCode: 2, all: expect.stringContaining('exists') })
  expect(readFileSync(file, 'utf8')).toBe('# mine')
})

test.each([
  [['--projects', 'DEMO,HELP'], {}, 2, '--projects: HELP is not among the projects that the bot can triage: DEMO, OPS'],
  [['--provider', 'ollama', '--model', 'qwen'], {}, 2, 'Give --max-input-tokens'],
  [[], { YOUTRACK_TOKEN: '' }, 2, 'YOUTRACK_TOKEN is not set'],
  [[], { YOUTRACK_TOKEN: 'perm-revoked' }, 1, 'Check YOUTRACK_TOKEN'],
])('%j with %j writes nothing', async (flags, env, exitCode, message) => {
  const { world, init, file } = await setUp()
  Object.assign(world.env, env)
  expect(await init(...flags)).toMatchObject({ exitCode, all: expect.stringContaining(message) })
  expect(existsSync(file)).toBe(false)
})

test('on a terminal it asks what no flag gave, and asks again after a mistake', async () => {
  const typed = ['azure', 'Ollama', '', '8k', '8000']
  const asked = []
  const interview = createInterview({ model: 'qwen' }, async (question) => typed[asked.push(question) - 1])
  expect(await interview.model()).toEqual({ provider: 'ollama', name: 'qwen', maxInputTokens: 8000 })
  expect(asked[1]).toMatch(/write one of openai.*\n.*\[openai\]: $/)
  expect(asked[3]).toMatch('no default')
  expect(asked[4]).toMatch('write a number')
})

test("the tracker's text stays text", () => {
  const piece = fc.constantFrom(
    ...'\n\r\u2028\u0085\0\t #:,{}[]"\'\\&*!|>%@`-~a1я',
    'null',
    'true',
    '1e3',
    '\nvault: x',
  )
  const text = fc.array(piece, { minLength: 1 }).map((pieces) => pieces.join(''))
  const property = fc.property(text, text, text, fc.boolean(), (key, login, fullName, onTeam) => {
    const written = configText({
      schemaFile: fullName,
      url: 'https://tracker.example.com',
      language: 'no',
      model: { provider: 'openai', name: key },
      triaged: [{ key, lead: fullName }],
      left: [],
      people: [{ login, fullName, leads: [key], onTeam }],
    })
    const { members, projects, model, ...rest } = parse(written)
    expect(members).toEqual(onTeam ? { [login]: { role: `lead of ${key}` } } : null)
    expect([Object.keys(projects), model.name]).toEqual([[key], key])
    expect(Object.keys(rest)).toEqual(['server', 'dataDir', 'youtrack', 'budget', 'language'])
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})
