import { expect, test } from 'vitest'
import { CHANNEL } from '../support/points.ts'
import { ADMIN_TOKEN, startWorld, until, WEBHOOK_TOKEN } from '../support/world.ts'

const post = (world, path, body, { token = WEBHOOK_TOKEN, headers } = {}) =>
  world.request(path, { method: 'POST', token, body, headers: { 'content-type': 'application/json', ...headers } })

test('a webhook needs its token, in either header, before anything else is looked at', async () => {
  const world = await startWorld()
  for (const token of [null, 'secret', ADMIN_TOKEN])
    expect((await post(world, '/triage', '{', { token })).status).toBe(401)
  expect(world.log.some(({ msg }) => msg.includes('the word "secret"'))).toBe(true)
  const issue = world.issue()
  const payload = JSON.stringify({ event: 'issueCreated', id: issue.id, description: 'x'.repeat(300_000) })
  expect(
    (await post(world, '/triage', payload, { token: null, headers: { 'x-youtrack-token': WEBHOOK_TOKEN } })).status,
  ).toBe(202)
  await issue.posted('ready')
})

test('a bad id or body is refused by name, and never reaches the tracker', async () => {
  const world = await startWorld()
  for (const issueId of ['..', 'DEMO-1/comments', 'DEMO-1?x', 'Issue.Draft', '', 7, null, `${'A'.repeat(500)}-1`]) {
    const reply = await post(world, '/triage', JSON.stringify({ issueId }))
    expect([reply.status, (await reply.json()).message]).toEqual([400, expect.stringContaining('DEMO-7')])
  }
  for (const id of ['..%2Fusers', 'DEMO', `${'A'.repeat(500)}-1`]) expect(await world.ping(id)).toBe(400)
  for (const body of ['{', '[]', '{}']) expect((await post(world, '/triage', body)).status).toBe(400)
  expect((await post(world, '/triage', JSON.stringify({ id: 'DEMO-1', text: 'x'.repeat(6 * 2 ** 20) }))).status).toBe(
    413,
  )
  const atStart = ['/youtrack/api/users/me', '/youtrack/api/issues']
  expect(world.tracker.requests.filter(({ path }) => !atStart.includes(path))).toEqual([])
})

test('a webhook is taken as senders really write it', async () => {
  const world = await startWorld({
    env: { WEBHOOK_TOKEN: undefined },
    config: { server: { port: 0, openWebhook: true } },
  })
  const replies = [
    await post(world, '/triage/demo-1', '', { token: null }),
    await post(world, '/triage/DEMO-1/', 'a=b', { headers: { 'content-type': 'application/x-www-form-urlencoded' } }),
    await post(world, '/triage', '\uFEFF{"issueId": " demo-1\\r\\n"}'),
  ]
  for (const reply of replies) expect([reply.status, await reply.json()]).toEqual([202, { issueId: 'DEMO-1' }])
})

test('a flood of unknown ids is turned away once the queue is full', async () => {
  const world = await startWorld({ config: { concurrency: 1 } })
  world.tracker.fault = () => ({ hang: true })
  const jobs = Array.from({ length: 10_001 }, (_, n) => ({ key: `NONE-${n}`, cause: 'webhook', askedAt: Date.now() }))
  await Promise.all(jobs.map((job) => world.service.store.queue.push(job)))
  await until(async () => (await world.ping('NONE-0')) === 503)
  expect((await post(world, '/triage/NONE-0')).headers.get('retry-after')).toBe('60')
})

test('an answer is taken at once while other webhooks fill the queue', async () => {
  const world = await startWorld({ config: { concurrency: 1 } })
  const issue = world.issue({ points: [CHANNEL] })
  await issue.ping()
  await issue.posted('question')
  await world.quiet()
  world.tracker.fault = ({ path }) => (path.includes('NONE-') ? { hang: true } : undefined)
  for (const id of ['NONE-1', 'NONE-2', 'NONE-3']) await world.ping(id)
  issue.say(CHANNEL.addressee, '1')
  await issue.posted('ready')
  expect(await world.service.store.queue.jobsOf('NONE-3')).toHaveLength(1)
})

test('issue text needs ADMIN_TOKEN, and has no route without one', async () => {
  const world = await startWorld()
  const basic = { token: null, headers: { authorization: `Basic ${btoa(`anyone:${ADMIN_TOKEN}`)}` } }
  const statuses = (...tries) =>
    Promise.all(tries.map(async (options) => (await world.request('/issues/DEMO-1', options)).status))
  expect(await statuses({}, { token: null }, { token: WEBHOOK_TOKEN })).toEqual([404, 401, 401])
  await world.issue().ping()
  expect(await statuses({}, basic)).toEqual([200, 200])
  world.env.ADMIN_TOKEN = undefined
  await world.serve()
  expect(await statuses({}, { token: null })).toEqual([404, 404])
})

test('the probes, metrics and OpenAPI document are open, and hold no issue text', async () => {
  const world = await startWorld()
  const issue = world.issue()
  await issue.ping()
  await issue.becomes('ready')
  const pages = await Promise.all(
    ['healthz', 'readyz', 'metrics', 'docs'].map(async (name) =>
      (await world.request(`/${name}`, { token: null })).text(),
    ),
  )
  expect(pages.slice(0, 2)).toEqual(['{"status":"ok"}', '{"status":"ok"}'])
  expect(pages[2]).toContain('issue_triage_model_calls_total 1')
  expect(Object.keys(JSON.parse(pages[3]).paths)).toEqual(
    expect.arrayContaining(['/triage', '/triage/{issueId}', '/issues/{issueId}']),
  )
  expect(pages.join()).not.toMatch(/DEMO-1\b|unpaid/)
})
