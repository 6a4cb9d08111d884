import { expect, test } from 'vitest'
import { CLEAR } from '../support/points.ts'
import { startWorld } from '../support/world.ts'
import { LLAMA_CPP } from './client-rig.ts'

const refusal = (status, error = {}, headers = {}) => ({
  status,
  headers,
  body: { error: { message: 'No.', ...error } },
})
const stopped = (finishReason) => ({ content: JSON.stringify(CLEAR), finishReason })
const asJson = (body) => ({ status: 200, body: Buffer.from(body), headers: { 'content-type': 'application/json' } })

/** Starts an issue for each row at once. The model sends the row's reply `times` times, and then a good one. */
async function meet(rows, times, model = {}) {
  const world = await startWorld({ config: { model, concurrency: 32 } })
  const issues = Object.entries(rows).map(([name, row]) => {
    const issue = world.issue()
    const [raw, reason] = [row].flat()
    issue.reply = () => (issue.calls.length <= times ? { raw } : CLEAR)
    return Object.assign(issue, { name, reason })
  })
  await Promise.all(issues.map((issue) => issue.ping()))
  return { world, issues }
}

async function expectRecovery({ world, issues }) {
  for (const issue of issues) {
    await issue.becomes('ready')
    expect(issue.calls, issue.name).toHaveLength(2)
  }
  expect(world.alerts).toEqual([])
}

async function expectFailure({ issues }, calls) {
  for (const issue of issues) {
    await issue.becomes('failed')
    expect((await issue.status()).reason, issue.name).toMatch(issue.reason)
    expect(issue.comments(), issue.name).toEqual([])
    // A lasting fault is tried again later, but never by the library at once.
    const atOnce = issue.calls.filter(({ at }, index) => index < calls || at - issue.calls[0].at < 3000)
    expect(atOnce, issue.name).toHaveLength(calls)
  }
}

test('a transient fault is retried, with no alert', async () => {
  const rows = {
    rateLimit: refusal(429, { code: 'rate_limit_exceeded' }),
    slowDown: refusal(429, { code: 'slow_down' }),
    inFlightBudget: refusal(402, { code: 402 }, { 'retry-after': '1' }),
    ...Object.fromEntries([408, 409, 500, 503].map((status) => [status, refusal(status)])),
    gatewayPage: { status: 502, body: '<html>Bad gateway</html>' },
    pageIn200: { status: 200, body: '<html>Sign in</html>' },
    dropped: { drop: true },
    cutBody: asJson('{"choices": ['),
    blankBody: asJson('  '),
    errorIn200: refusal(200, { code: 502 }),
    errorOnChoice: { status: 200, body: { choices: [{ error: { code: 429 }, message: { content: '{' } }] } },
    ...Object.fromEntries(['insufficient_system_resource', 'aborted', 'error'].map((why) => [why, stopped(why)])),
  }
  await expectRecovery(await meet(rows, 1))
})

test('a call that outlasts model.timeout is retried', async () => {
  const [issue] = (await meet({ silence: { hang: true } }, 1, { timeout: '1s' })).issues
  await issue.becomes('ready')
  expect(issue.calls.length).toBeGreaterThan(1)
})

test('Retry-After is kept, in each of its forms', async () => {
  const forms = [{ 'retry-after-ms': '7200000', 'retry-after': '1' }, { 'retry-after': '7200' }]
  forms.push({ 'retry-after': new Date(Date.now() + 7_200_000).toUTCString() })
  const { world, issues } = await meet(
    forms.map((headers) => refusal(429, {}, headers)),
    1,
  )
  for (const { state } of issues) {
    const hoursLeft = async () =>
      ((await world.service.store.issues.get(state.id))?.failure?.retryAt - Date.now()) / 3_600_000
    await expect.poll(hoursLeft, { timeout: 20_000 }).toBeCloseTo(2, 1)
  }
})

test('a lasting fault fails the issue and names the remedy', async () => {
  const limits = ['organization_spend', 'project_spend', 'organization_usage'].map((whose) => `${whose}_limit_exceeded`)
  const spent = ['insufficient_quota', 'credit_balance_exhausted', ...limits]
  const rows = {
    ...Object.fromEntries(spent.map((code) => [code, [refusal(429, { code }), 'out of credit']])),
    quotaAsType: [refusal(429, { type: 'insufficient_quota', code: null }), 'out of credit'],
    402: [refusal(402), 'out of credit'],
    '402 in a 200': [refusal(200, { code: 402 }), 'out of credit'],
    ...Object.fromEntries([400, 403, 404, 422].map((status) => [status, [refusal(status), 'Check model.provider']])),
    401: [refusal(401, { message: 'Incorrect key: sk-ab***yz' }), /^(?!.*sk-ab).*Check OPENAI_API_KEY/],
    413: [{ status: 413, body: '<html>Too large</html>' }, 'too long'],
    perMinute: [refusal(429, { code: 'rate_limit_exceeded', message: 'Request too large for gpt' }), 'too long'],
    openAiOverflow: [refusal(400, { code: 'context_length_exceeded' }), 'too long'],
    deepSeekOverflow: [refusal(400, { message: "This model's maximum context length is 1048576" }), 'too long'],
    llamaOverflow: [refusal(400, LLAMA_CPP.overflow), /too long.*8192 tokens/],
    llamaNoVision: [refusal(500, LLAMA_CPP.noVision), 'Set model.images to false'],
    refusal: [{ content: null, refusal: 'I cannot help.' }, 'A person should look'],
    filter: [stopped('content_filter'), 'A person should look'],
  }
  await expectFailure(await meet(rows, Infinity), 1)
})

const MALFORMED = {
  length: [stopped('length'), 'Raise model.maxOutputTokens'],
  null: [{ content: null }, /unusable twice \(It is empty/],
  blank: [{ content: '   ' }, /unusable twice \(It is empty/],
  prose: [{ content: 'Looks fine!' }, /unusable twice \(It is not JSON/],
  wrongType: [{ content: JSON.stringify({ ...CLEAR, feasible: 'yes' }) }, /unusable twice \(feasible/],
}

test('a reply that is cut short or malformed gets one more call', async () => {
  const met = await meet(MALFORMED, 1)
  await expectRecovery(met)
  const [longer, ...repairs] = met.issues.map(({ calls }) => calls[1].body)
  expect([longer.max_completion_tokens, longer.messages.length]).toEqual([12_000, 2])
  for (const { messages } of repairs)
    expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'user'])
})

test('a second such reply fails the issue', async () => {
  await expectFailure(await meet(MALFORMED, Infinity), 2)
})
