import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { PROVIDERS } from '../../src/config/known-models.ts'
import { loadConfig } from '../../src/config/load.ts'
import { openSecrets } from '../../src/config/secrets.ts'
import { createModel } from '../../src/model/client.ts'
import { configText } from '../../src/setup/config-text.ts'
import { createInterview } from '../../src/setup/interview.ts'
import { startWorld } from '../support/world.ts'
import { runInProcess } from './in-process.ts'

async function setUp() {
  const world = await startWorld({ start: false })
  const { tracker, folder } = world
  tracker.project('OPS', { lead: 'otto' })
  tracker.project('HELP', { helpdesk: true })
  tracker.createIssue({ summary: 'One', reporter: 'ann', assignee: ['olga', '007'] })
  tracker.createIssue({ summary: 'Two', reporter: 'guest' })
  const file = join(folder, 'config/issue-triage.yaml')
  const run = (...args) => runInProcess([...args, '--config', file], { HOME: folder, ...world.env })
  const init = (...flags) => run('init', '--yes', '--url', tracker.url, ...flags)
  return { world, run, init, file }
}

test('it writes a config from the tracker that doctor passes, and never overwrites it', async () => {
  const { world, run, init, file } = await setUp()
  const flags = ['--projects', 'demo', '--language', 'de', '--model', 'gpt-6.1-terra', '--base-url', world.model.url]
  const { exitCode, all } = await init(...flags)
  expect(all).toMatch(
    /triage-bot is in the team of DEMO,.*"triage: waiting".*pack-app.*DEMO\..*Bot login to triage-bot, but leave it empty.*doctor.*scan.*serve/s,
  )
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
  [['--model', 'gpt-new'], {}, 2, 'Give --input-price'],
  [['--model', 'gpt-new', '--input-price', '1', '--output-price', 'cheap'], {}, 2, '--output-price: write a number'],
  [['--provider', 'azure', '--model', 'mine'], {}, 2, 'Give --base-url'],
  [['--repository', 'no/such/folder'], {}, 2, '--repository: there is no folder no/such/folder'],
  [['--repository', 'https://me:hunter2@git.example.com/a'], {}, 2, 'out of the URL, and set the secret GIT_TOKEN'],
  [['--projects', 'DEMO', '--repository', 'OPS=.'], {}, 2, '--repository: OPS is not among the projects to triage'],
  [[], { YOUTRACK_TOKEN: '' }, 2, 'YOUTRACK_TOKEN is not set'],
  [[], { YOUTRACK_TOKEN: 'perm-revoked' }, 1, 'Check YOUTRACK_TOKEN'],
])('%j with %j writes nothing', async (flags, env, exitCode, message) => {
  const { world, init, file } = await setUp()
  Object.assign(world.env, env)
  expect(await init(...flags)).toMatchObject({ exitCode, all: expect.stringContaining(message) })
  expect(existsSync(file)).toBe(false)
})

test('each project gets its repositories, and a typed path still leads to its folder from the config', async () => {
  const { world, init, file } = await setUp()
  const remotes = ['https://git.example.com/ops.git?a=b', 'git@example.com:ops/tools.git']
  const flags = [relative('.', world.folder), `ops=${remotes[0]}`, `OPS=${remotes[1]}`]
  const { all } = await init(...flags.flatMap((flag) => ['--repository', flag]))
  const urlsOf = (key) => loadConfig(file).projects[key].repository.map(({ url }) => url)
  expect([urlsOf('DEMO'), urlsOf('OPS')]).toEqual([[world.folder], remotes])
  expect(all).toContain('set GIT_TOKEN')
})

test.each(PROVIDERS)('what it writes for %s is enough to call the model', async (provider) => {
  const { world, init, file } = await setUp()
  const flags = ['--provider', provider, '--model', 'new', '--base-url', world.model.url, '--max-input-tokens', '9000']
  expect((await init(...flags, '--input-price', '$0.30', '--output-price', '1,5')).exitCode).toBe(0)
  const config = loadConfig(file)
  expect(config.model).toMatchObject({ provider, price: { input: 0.3, output: 1.5 } })
  const secrets = await openSecrets(config, world.env)
  expect(() => createModel(config.model, secrets).requireKey()).not.toThrow()
})

/** An interview with a person who types these answers. */
function onTerminal(flags, typed) {
  const asked = []
  return { asked, interview: createInterview(flags, async (question) => typed[asked.push(question) - 1]) }
}

test('on a terminal it asks what no flag gave, and asks again after a mistake', async () => {
  const { interview, asked } = onTerminal({ model: 'qwen' }, ['acme', 'Ollama', '', '', '8k', '8000'])
  const price = { input: 0, output: 0 }
  const baseUrl = 'http://127.0.0.1:11434/v1'
  expect(await interview.model()).toEqual({ provider: 'ollama', name: 'qwen', baseUrl, maxInputTokens: 8000, price })
  expect(asked[1]).toMatch(/write one of openai.*\n.*anthropic.*\[openai\]: $/)
  expect(asked[4]).toMatch('no default')
  expect(asked[5]).toMatch('write a number')
})

test("on a terminal it asks for each project's code, and for a price that is not known", async () => {
  const { interview, asked } = onTerminal({}, ['nowhere', 'test', '', 'anthropic', 'new', '3', '15 USD'])
  const repositories = await interview.repositories([{ key: 'DEMO' }, { key: 'OPS' }], 'config')
  expect(Object.fromEntries(repositories)).toEqual({ DEMO: ['../test'], OPS: [] })
  expect(asked[1]).toMatch(/no folder nowhere\n.*DEMO.*\[none\]: $/)
  expect((await interview.model()).price).toEqual({ input: 3, output: 15 })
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
      model: { provider: 'openai', name: key, price: { input: 1, output: 2 } },
      repositories: new Map([[key, [fullName]]]),
      triaged: [{ key, lead: fullName }],
      left: [],
      people: [{ login, fullName, leads: [key], onTeam }],
    })
    const { members, projects, model, ...rest } = parse(written)
    expect(members).toEqual(onTeam ? { [login]: { role: `lead of ${key}` } } : null)
    expect(projects).toEqual({ [key]: { triage: 'assigned-to-agent', repository: [{ url: fullName }] } })
    expect(model.name).toBe(key)
    expect(Object.keys(rest)).toEqual(['server', 'dataDir', 'youtrack', 'budget', 'language'])
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})
