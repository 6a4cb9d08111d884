import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Client, InMemoryTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect, onTestFinished, test } from 'vitest'
import { readIssueState } from '../../src/app/issue-state.ts'
import { postOnce } from '../../src/app/post-once.ts'
import { settingsFor } from '../../src/app/settings.ts'
import { prepareMcp } from '../../src/cli/commands/mcp.ts'
import { parseConfig } from '../../src/config/load.ts'
import { openSecrets } from '../../src/config/secrets.ts'
import { packageFile } from '../../src/lib/files.ts'
import { runIdOf } from '../../src/triage/index.ts'
import { createYouTrack } from '../../src/youtrack/client.ts'
import { CHANNEL, CLEAR, DELAY, DESCRIPTION, FEES, REGULARS } from '../support/points.ts'
import { startWorld } from '../support/world.ts'

const ASKING = { question: 'Which character should stand between the cells?', options: ['A comma', 'A tab'] }

async function clientOn(transport) {
  const client = new Client({ name: 'test', version: '1.0.0' })
  await client.connect(transport)
  onTestFinished(() => client.close())
  return client
}

/** Returns a function that calls a tool, and gives its result or `{ error }`. */
async function connect(world, { env = {}, youtrack = {} } = {}) {
  const config = parseConfig({ ...world.config, youtrack: { ...world.config.youtrack, ...youtrack } })
  const { createServer, close } = prepareMcp(config, await openSecrets(config, { ...world.env, ...env }))
  onTestFinished(close)
  const [near, far] = InMemoryTransport.createLinkedPair()
  await createServer().connect(far)
  const client = await clientOn(near)
  return async (name, values = {}) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: values })
    return isError ? { error: content[0].text } : structuredContent
  }
}

const triaged = (issues) => Promise.all(issues.map((one) => one.ping().then(() => one.posted())))

/** Posts what `work` posts when it takes an issue, and perhaps what it posts when it is done. */
async function workOn(world, { id }, { finish }) {
  const config = parseConfig(world.config)
  const youtrack = createYouTrack(config.youtrack, await openSecrets(config, world.env))
  const tracker = { youtrack, settings: settingsFor(config) }
  const run = { kind: 'notice', language: 'en', agent: 'coder', branch: 'work' }
  await postOnce(tracker, id, { ...run, about: 'claimed', key: 'claim:1', run: 1, worker: 'one' })
  if (!finish) return
  const verdict = runIdOf((await readIssueState(tracker, id)).ready)
  await postOnce(tracker, id, { ...run, about: 'finished', key: 'end:1', reporter: 'ann', verdict, checks: [] })
}

test('only what is ready now is listed and handed over, and restricted text stays out', async () => {
  const world = await startWorld()
  const [plain, edited, finished, claimed, hiddenVerdict] = [1, 2, 3, 4, 5].map(() => world.issue())
  const urgent = world.issue({ points: [DELAY, { ...FEES, risk: 15 }], fields: { Priority: 'Critical' } })
  const waiting = world.issue({ points: [CHANNEL] })
  const restricted = world.issue({ restricted: true, summary: 'Lawsuit' })
  const persons = world.issue({ restricted: true, summary: 'Lawsuit', assignee: 'ann' })
  await triaged([plain, edited, finished, claimed, hiddenVerdict, urgent, waiting, restricted])
  urgent.say('lee', 'A lawsuit is coming.', { restricted: true })
  urgent.answer(DELAY, 'ann', 'Give them a week.')
  await urgent.becomes('ready')
  await world.stop()
  edited.edit({ description: 'Something else altogether.' })
  hiddenVerdict.comments('ready')[0].restricted = true
  await workOn(world, finished, { finish: true })
  await workOn(world, claimed, { finish: false })
  const call = await connect(world)

  const listed = await call('list_ready')
  expect(listed.issues).toMatchObject([
    { issueId: urgent.id, goal: CLEAR.goal, url: `${world.tracker.url}/issue/${urgent.id}` },
    { issueId: plain.id, claimedBy: null },
    { issueId: claimed.id, claimedBy: 'coder' },
    { issueId: restricted.id, title: null, goal: null },
  ])
  expect(await call('list_ready', { project: 'demo', limit: 1 })).toMatchObject({ issues: [{}], hasMore: true })
  expect(await call('list_ready', { project: 'SHOP' })).toMatchObject({
    issues: [],
    hint: expect.stringContaining('botLogin'),
  })

  const task = (issue) => call('get_task', { issueId: ` ${issue.id.toLowerCase()}` })
  expect((await task(urgent)).task).toMatchObject({
    goal: CLEAR.goal,
    checks: CLEAR.acceptance,
    decisions: [{ question: DELAY.question, decision: DELAY.options[1], by: 'ann' }],
    assumptions: [{ question: FEES.question, assumed: FEES.options[0] }],
  })
  expect(await task(waiting)).toMatchObject({ status: 'waiting', task: null, questions: [{ askedOf: 'olga' }] })
  expect(await task(edited)).toMatchObject({ status: 'queued', task: null })
  expect(await task(hiddenVerdict)).toMatchObject({ task: null })
  expect((await task(finished)).next).toContain('already finished')
  expect((await task(restricted)).next).toContain('keep its text out of commits')
  expect(JSON.stringify([listed, await task(urgent), await task(persons)])).not.toMatch(/lawsuit/i)
  expect((await call('get_task', { issueId: 'DEMO-999' })).error).toContain('does not exist')
  expect((await call('get_task', { issueId: '../users' })).error).toContain('such as DEMO-7')

  world.tracker.fault = ({ path }) => (path.endsWith(plain.state.id) ? { status: 403, body: {} } : undefined)
  expect(await call('list_ready')).toMatchObject({ issues: [{}, {}, {}], unread: [{ issueId: plain.id }] })
})

test('a question is posted once, with no secret, and its answer reaches the task and later drafts', async () => {
  const world = await startWorld({ config: { projects: { DEMO: {} } } })
  const [issue, russian] = [world.issue(), world.issue({ reporter: 'olga' })]
  await triaged([issue, russian])
  const call = await connect(world)
  const asking = { ...ASKING, issueId: issue.id }

  const persons = await connect(world, {
    env: { YOUTRACK_TOKEN: world.tracker.tokenFor('pedro') },
    youtrack: { botLogin: world.tracker.bot },
  })
  expect((await persons('ask', asking)).error).toContain('neither the bot nor an agent')
  const ignored = world.issue({ assignee: 'ann' })
  expect((await call('ask', { ...ASKING, issueId: ignored.id })).error).toContain('not assigned')
  expect((await call('ask', { ...asking, question: ' ' })).error).toContain('question')

  const both = await Promise.all([call('ask', asking), call('ask', asking)])
  expect(both.map(({ result }) => result).sort()).toEqual(['asked before', 'posted'])
  expect(issue.comments('question')).toHaveLength(1)
  expect(await call('get_task', asking)).toMatchObject({ status: 'waiting', task: null })
  await issue.becomes('waiting')
  issue.say('ann', '2')
  await issue.becomes('ready')
  expect((await call('get_task', asking)).task.decisions).toMatchObject([{ decision: 'A tab', by: 'ann' }])
  expect((await call('ask', asking)).question).toMatchObject({ state: 'answered', answer: 'A tab' })

  const keyless = await connect(world, { env: { OPENAI_API_KEY: undefined } })
  const question = 'Should the report read from postgres://shop:hunter2hunter2@db.example.com/shop or from the copy?'
  const posted = await keyless('ask', { issueId: russian.id, question })
  expect(posted).toMatchObject({ result: 'posted', question: { askedOf: 'olga' } })
  expect(JSON.stringify([posted, russian.comments('question')])).not.toContain('hunter2')

  const draft = { title: 'Reminders', description: DESCRIPTION, project: 'demo' }
  const points = [CHANNEL, REGULARS]
  world.reply = () => ({ ...CLEAR, goal: `Use ${world.tracker.token}.`, questions: points, recalled: [issue.id] })
  expect(await call('check_draft', draft)).toMatchObject({
    status: 'waiting',
    goal: 'Use [secret].',
    questions: points.map(({ question, options }) => ({ question, recommendation: options[0] })),
    recalledDecisions: [{ issueId: issue.id, decision: 'A tab' }],
    unread: [],
  })
  expect((await call('check_draft', { ...draft, project: 'SHOP' })).error).toContain('Its projects are: DEMO')
  expect((await keyless('check_draft', draft)).error).toContain('OPENAI_API_KEY')
})

test('the command starts while the tracker refuses it, and speaks only the protocol', async () => {
  const world = await startWorld({ start: false })
  const config = join(world.folder, 'mcp.yaml')
  writeFileSync(config, JSON.stringify(world.config))
  world.tracker.fault = () => ({ status: 403, body: {} })
  const args = [packageFile('dist/cli/main.js'), 'mcp', '--config', config]
  const client = await clientOn(new StdioClientTransport({ command: process.execPath, args, env: world.env }))
  const errors = []
  client.onerror = (error) => errors.push(error)

  const { tools } = await client.listTools()
  expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
    ['list_ready', true],
    ['get_task', true],
    ['ask', false],
    ['check_draft', true],
  ])
  expect(await client.callTool({ name: 'list_ready' })).toMatchObject({ isError: true })
  world.tracker.fault = undefined
  expect((await client.callTool({ name: 'list_ready' })).structuredContent.issues).toEqual([])
  expect(errors).toEqual([])
})
