import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { dayOf } from '../../src/store/ledger.ts'
import { CHANNEL, CLEAR } from '../support/points.ts'
import { hasPostgres, startPostgres } from '../support/postgres.ts'
import { startWorld, until } from '../support/world.ts'

const isNewComment = ({ method, path }) => method === 'POST' && path.endsWith('/comments')
const refusal = (status, code, headers) => ({ raw: { status, headers, body: { error: { message: 'No', code } } } })

test('a comment whose reply was lost is not posted again, and a late copy is deleted', async () => {
  const world = await startWorld()
  const issue = world.issue({ points: [CHANNEL] })
  world.tracker.fault = (request) => isNewComment(request) && { drop: true, after: true }
  await issue.ping()
  const question = await issue.posted('question')
  await issue.becomes('waiting')
  expect(world.tracker.requests.filter(isNewComment)).toHaveLength(1)
  const copy = issue.say('triage-bot', question.text)
  await until(() => copy.deleted)
  expect([issue.comments(), issue.calls.length, world.alerts]).toEqual([[question], 1, []])
})

test.each([{ drop: true }, { status: 502 }])('a read that meets %o is repeated within the same run', async (fault) => {
  const world = await startWorld()
  const issue = world.issue()
  world.tracker.attach(issue.state, 'notes.txt', 'text/plain', 'Weekends count too.')
  const tried = new Set()
  world.tracker.fault = ({ method, path }) => method === 'GET' && !tried.has(path) && tried.add(path) && fault
  await issue.ping()
  await issue.becomes('ready')
  expect(issue.calls[0].text).toContain('Weekends count too.')
  expect(world.log.filter((line) => line.fault)).toEqual([])
})

test('an issue that is not committed yet is found, and one that never appears is ignored', async () => {
  const world = await startWorld()
  await Promise.all([world.ping('DEMO-1'), world.ping('DEMO-99')])
  await until(() => world.tracker.requests.some(({ path }) => path.endsWith('DEMO-1')))
  await world.issue().posted('ready')
  await until(async () => (await (await world.request('/issues/DEMO-99')).json()).status === 'ignored')
})

test('trouble with tags holds up no comment, and a missing tag is created', async () => {
  const world = await startWorld()
  const issue = world.issue({ points: [CHANNEL] })
  world.tracker.tags.length = 0
  world.tracker.fault = ({ path }) => path.includes('/tags') && { status: 403 }
  await issue.ping()
  await issue.becomes('waiting')
  world.tracker.fault = undefined
  await issue.ping()
  await until(() => issue.state.tags.includes('triage: waiting'))
})

test('a tag that met a hiccup is tried again soon, however long its job had waited', async () => {
  const world = await startWorld()
  const { state } = world.issue()
  const { queue } = world.service.store
  const schedule = vi.spyOn(queue, 'schedule')
  world.tracker.fault = ({ path }) => path.includes('/tags') && { status: 503 }
  await queue.push({ key: state.id, cause: 'resume', askedAt: 0 })
  const [, dueAt] = await until(() => schedule.mock.lastCall)
  expect(dueAt).toBeLessThanOrEqual(Date.now() + 10_000)
})

test('a lasting fault is one alert for all issues, and they resume unaided with one more', async () => {
  const world = await startWorld()
  const issues = [world.issue(), world.issue(), world.issue()]
  const { key } = world.model
  world.model.key = 'revoked'
  for (const issue of issues) await issue.ping()
  for (const issue of issues) await issue.becomes('failed')
  expect([world.alerts.length, issues[0].state.tags]).toEqual([1, ['triage: failed']])
  expect(world.alerts[0]).toMatch(/DEMO-\d failed.*OPENAI_API_KEY/)
  world.model.key = key
  for (const issue of issues) await issue.becomes('ready')
  await until(() => world.alerts.length === 2)
  expect(world.alerts[1]).toContain('Recovered')
})

test('a webhook does not cut a Retry-After short', async () => {
  const world = await startWorld()
  const issue = world.issue()
  issue.reply = () => refusal(429, 'rate_limit_exceeded', { 'retry-after': '600' })
  await issue.ping()
  await until(() => issue.calls[0])
  issue.say('ann', 'Hello?')
  await world.quiet()
  expect([issue.calls.length, (await issue.status()).status, world.alerts]).toEqual([1, 'queued', []])
})

test.each([
  ['no JSON', { raw: { content: 'Ready!' } }],
  ['an empty object', {}],
  ['a blank goal', { ...CLEAR, goal: ' ' }],
  ['a risk as a fraction', { ...CLEAR, questions: [{ ...CHANNEL, risk: 0.6 }] }],
])('%s in the reply fails the run after one repair', async (_name, reply) => {
  const world = await startWorld()
  const issue = world.issue()
  issue.reply = () => reply
  await issue.ping()
  await issue.becomes('failed')
  await world.quiet()
  expect([issue.calls.length, issue.comments(), world.alerts.length]).toEqual([2, [], 1])
})

test('overflow makes no call and no comment, sends one alert, and clears with an edit', async () => {
  const world = await startWorld({ config: { model: { maxInputTokens: 4000 } } })
  const issue = world.issue({ description: 'Each word counts here. '.repeat(1000) })
  await issue.ping()
  await issue.becomes('failed')
  await world.quiet()
  expect([issue.calls, issue.comments(), world.alerts]).toEqual([
    [],
    [],
    [expect.stringMatching(/DEMO-1.*maxInputTokens/)],
  ])
  issue.edit({ description: 'Each word counts here. '.repeat(300) })
  await issue.becomes('ready')
})

test('the ledger counts cached tokens, and the cap per issue and the budget hold across a restart', async () => {
  const world = await startWorld({
    config: { budget: { callsPerIssue: 1 }, model: { price: { input: 1, cached: 0.1, output: 2 } } },
  })
  const [chatty, next] = [world.issue(), world.issue()]
  const usage = { prompt_tokens: 100_000, completion_tokens: 500, prompt_tokens_details: { cached_tokens: 40_000 } }
  chatty.reply = () => ({ raw: { content: JSON.stringify(CLEAR), usage } })
  await chatty.ping()
  await chatty.becomes('ready')
  expect(await world.service.store.ledger.spentOn(dayOf(Date.now()))).toBeCloseTo(0.065, 6)
  expect(world.log.find(({ calls }) => calls)).toMatchObject({
    issue: chatty.id,
    outcome: 'ready',
    cachedTokens: 40_000,
    usd: 0.065,
  })

  await world.serve({ budget: { callsPerIssue: 1, dailyUsd: 0.07 } })
  chatty.say('ann', 'One more thing.')
  await next.ping()
  await Promise.all([chatty.becomes('failed'), next.becomes('failed')])
  expect((await chatty.status()).reason).toContain('budget.callsPerIssue')
  expect((await next.status()).reason).toContain('budget.dailyUsd')
  expect(world.model.calls).toHaveLength(1)
  await world.serve({ budget: {} })
  await Promise.all([chatty.becomes('ready'), next.becomes('ready')])
})

test('no secret reaches the model, a comment, an alert, a log or a metric', async () => {
  const world = await startWorld()
  const { token } = world.tracker
  const [pasted, echoed] = [world.issue({ description: `Use ${token}.` }), world.issue()]
  pasted.reply = () => ({ ...CLEAR, goal: `Rotate ${token}` })
  echoed.reply = () => ({ raw: { status: 400, body: { error: { message: `<!channel> bad ${world.model.key}` } } } })
  await Promise.all([pasted.ping(), echoed.ping()])
  const { text } = await pasted.posted('ready')
  await until(() => world.alerts[0])
  const marker = Buffer.from(text.match(/:([\w-]+)\)$/)[1], 'base64url').toString()
  const pages = await Promise.all(
    ['/metrics', `/issues/${echoed.id}`].map(async (path) => (await world.request(path)).text()),
  )
  const shown = JSON.stringify([pasted.calls[0].body, text, marker, world.alerts, world.log, pages])
  for (const secret of [token, world.model.key]) expect(shown).not.toContain(secret)
  expect(world.alerts[0]).not.toContain('<!channel>')
})

test('the sweep finds lost webhooks, and reads neither the backlog nor an unchanged issue', async () => {
  const world = await startWorld({ start: false, config: { timing: { sweep: '100ms' } } })
  const old = world.issue({ created: Date.now() - 60_000 })
  world.webhooks = false
  await world.serve()
  const [issue, foreign] = [world.issue({ points: [CHANNEL] }), world.issue({ assignee: 'pedro' })]
  await issue.posted('question')
  issue.say('olga', '1')
  await issue.posted('ready')
  const paths = () => world.tracker.requests.map(({ path }) => path)
  await until(() =>
    paths()
      .slice(-3)
      .every((path) => path.endsWith('/issues')),
  )
  expect(paths().filter((path) => [old, foreign].some(({ state }) => path.includes(state.id)))).toEqual([])
})

test('old run records are pruned, and a database from a newer version is refused', async () => {
  const world = await startWorld()
  const issue = world.issue()
  await issue.ping()
  await issue.becomes('ready')
  await world.stop()
  const db = new Sqlite(`${world.config.dataDir}/app.db`)
  onTestFinished(() => db.close())
  expect(db.prepare('UPDATE run SET at = 0').run().changes).toBe(1)
  await world.serve()
  await until(() => db.prepare('SELECT * FROM run').all().length === 0)
  db.exec("INSERT INTO kysely_migration VALUES ('999-later', '2030-01-01')")
  await expect(world.serve()).rejects.toThrow(/app\.db was written by a newer version/)
})

describe.skipIf(!hasPostgres)('on PostgreSQL', () => {
  test('a conversation, the budget and alerts work as on the embedded store', async () => {
    const postgres = await startPostgres()
    onTestFinished(postgres.close)
    const world = await startWorld({
      env: { DATABASE_URL: postgres.url },
      config: { budget: { callsPerIssue: 2 }, timing: { sweep: '1s' } },
    })
    const issue = world.issue({ summary: 'With a NUL \0', points: [CHANNEL] })
    await issue.ping()
    await issue.posted('question')
    issue.say('olga', '1')
    await issue.becomes('ready')
    issue.say('ann', 'One more thing.')
    await until(() => world.alerts[0])
    await world.serve({ budget: {} })
    await until(() => world.alerts[1])
    expect(await (await world.request('/metrics')).text()).toContain('issue_triage_issues{status="ready"} 1')
  })
})

test('no more than `concurrency` model calls are in flight', async () => {
  const world = await startWorld({ config: { concurrency: 4 } })
  const issues = Array.from({ length: 8 }, () => world.issue())
  let release = (_reply) => {}
  const held = new Promise((resolve) => (release = resolve))
  for (const issue of issues) issue.reply = () => held
  await Promise.all(issues.map((issue) => issue.ping()))
  await until(() => world.model.calls.length === 4)
  await sleep(200)
  expect(world.model.calls).toHaveLength(4)
  release(CLEAR)
  for (const issue of issues) await issue.posted('ready')
})
