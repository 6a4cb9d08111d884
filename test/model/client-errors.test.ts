import { expect, test } from 'vitest'
import { CLEAR } from '../support/points.ts'
import { startWorld } from '../support/world.ts'
import { completion, KEY, LLAMA_CPP, refusal, startClient } from './client-rig.ts'

const stopped = (finish_reason) => completion({}, { finish_reason })
const asJson = (body) => ({ status: 200, body, headers: { 'content-type': 'application/json' } })
const saying = (status, message) => refusal(status, { message })
const fromGemini = (code, message) => ({
  status: code,
  body: [{ error: { code, message, status: 'INVALID_ARGUMENT' } }],
})

/** The fault of one call that meets `answer`. The library must not try again by itself. */
async function faultAfter(answer, settings) {
  const rig = await startClient(settings, () => answer)
  const fault = await rig.faultOf()
  expect(rig.requests).toHaveLength(1)
  return fault
}

test.each(
  Object.entries({
    rateLimit: refusal(429, { code: 'rate_limit_exceeded' }),
    slowDown: refusal(429, { code: 'slow_down' }),
    inFlightBudget: refusal(402, { code: 402 }, { 'retry-after': '1' }),
    ...Object.fromEntries([408, 409, 500, 503, 529].map((status) => [status, refusal(status)])),
    gatewayPage: { status: 502, body: '<html>Bad gateway</html>' },
    pageIn200: { status: 200, body: '<html>Sign in</html>' },
    dropped: 'drop',
    cutBody: asJson('{"choices": ['),
    blankBody: asJson('  '),
    errorIn200: refusal(200, { code: 502 }),
    errorOnChoice: completion({}, { error: { code: 429 } }),
    brokenFilter: refusal(500, { code: 'content_filter_error' }),
    ...Object.fromEntries(['insufficient_system_resource', 'aborted', 'error'].map((why) => [why, stopped(why)])),
  }),
)('%s is a transient fault', async (_, answer) => {
  expect(await faultAfter(answer)).toMatchObject({ blame: 'model', transient: true })
})

test('a call that outlasts model.timeout is a transient fault', async () => {
  const rig = await startClient({ timeout: '50ms' }, () => 'hang')
  expect(await rig.faultOf()).toMatchObject({ transient: true, message: expect.stringContaining('model.timeout') })
})

test('Retry-After is kept, in each of its forms', async () => {
  const date = new Date(Date.now() + 7_200_000).toUTCString()
  for (const headers of [
    { 'retry-after-ms': '7200000', 'retry-after': '1' },
    { 'retry-after': '7200' },
    { 'retry-after': date },
  ]) {
    expect((await faultAfter(refusal(429, {}, headers))).retryAfterMs / 3_600_000).toBeCloseTo(2, 1)
  }
})

const limits = ['organization_spend', 'project_spend', 'organization_usage'].map((whose) => `${whose}_limit_exceeded`)
const moderated = {
  code: 403,
  message: 'Refused',
  metadata: { reasons: ['violence'], flagged_input: 'Kill the children' },
}

test.each([
  [
    'model',
    'out of credit',
    [
      ...['insufficient_quota', 'credit_balance_exhausted', ...limits].map((code) => refusal(429, { code })),
      refusal(429, { type: 'insufficient_quota', code: null }),
      refusal(402),
      refusal(200, { code: 402 }),
      saying(400, 'Your credit balance is too low to access the Anthropic API.'),
    ],
  ],
  ['model', 'Check model.provider', [400, 403, 404, 422].map((status) => refusal(status))],
  [
    'model',
    /^(?!.*(sk-ab|f00d)).*key.*Check OPENAI_API_KEY/,
    [
      saying(401, 'Incorrect key: sk-ab***yz'),
      saying(401, 'Key f00d is invalid'),
      fromGemini(400, 'Please pass a valid API key'),
    ],
  ],
  [
    'model',
    'Set model.images to false',
    [refusal(500, LLAMA_CPP.noVision), saying(400, 'tiny is not a multimodal model')],
  ],
  ['model', '--limit-mm-per-prompt', [saying(400, 'At most 1 image(s) may be provided in one request.')]],
  ['model', 'Leave model.reasoningEffort out', [saying(400, '"tiny" does not support thinking')]],
  [
    'issue',
    'too long',
    [
      { status: 413, body: '<html>Too large</html>' },
      refusal(429, { code: 'rate_limit_exceeded', message: 'Request too large for gpt' }),
      refusal(400, { code: 'context_length_exceeded' }),
      saying(400, "This model's maximum context length is 1048576"),
      refusal(400, LLAMA_CPP.overflow),
      saying(400, 'prompt is too long: 210000 tokens > 200000 maximum'),
      fromGemini(400, 'The input token count exceeds the maximum number of tokens allowed 131072.'),
      {
        status: 400,
        body: { error: 'Try to load the model with a larger context length, or provide a shorter input' },
      },
    ],
  ],
  [
    'issue',
    /^(?!.*children).*A person should look/,
    [
      completion({ content: null, refusal: 'I cannot help.' }),
      completion({ content: [{ type: 'refusal', refusal: 'I cannot help.' }] }),
      stopped('content_filter'),
      completion({}, { message: undefined, finish_reason: 'content_filter: PROHIBITED_CONTENT' }),
      refusal(400, { code: 'content_filter', param: 'prompt' }),
      refusal(403, moderated),
      refusal(200, moderated),
      refusal(400, { message: 'Provider returned error', metadata: { raw: '{"error":{"code":"content_filter"}}' } }),
      saying(400, 'Content Exists Risk'),
      saying(400, 'Output blocked by content filtering policy'),
    ],
  ],
])('a lasting fault is blamed on the %s, and says %s', async (blame, remedy, answers) => {
  for (const answer of answers) {
    const fault = await faultAfter(answer)
    expect(fault.message, JSON.stringify(answer)).toMatch(remedy)
    expect(fault, JSON.stringify(answer)).toMatchObject({ blame, transient: false })
  }
})

const REASON = 'The deployment was retired'
const BODIES = {
  'in error': { error: { message: REASON } },
  'as the error': { error: REASON },
  'at the top': { object: 'error', message: REASON, type: 'BadRequestError', code: 400 },
  'in an array': [{ error: { code: 400, message: REASON } }],
  'in a list of errors': { success: false, errors: [{ code: 7003, message: REASON }] },
  'under a capital letter': { Message: REASON },
  'in detail': { detail: REASON },
  'in a list of details': { detail: [{ loc: ['body', 'model'], msg: REASON }] },
  'as raw text from the provider': { error: { message: 'Provider returned error', metadata: { raw: REASON } } },
  'as raw JSON from the provider': {
    error: { message: 'Provider returned error', metadata: { raw: `{"error":{"message":"${REASON}"}}` } },
  },
  'as plain text': REASON,
  'as the title of a page': `<html><title>${REASON}</title></html>`,
}

test.each(Object.entries(BODIES))("the server's reason is passed on when it stands %s", async (_, body) => {
  for (const status of [400, 401, 503]) expect((await faultAfter({ status, body })).message).toContain(`${REASON}")`)
})

test("the server's reason is one short line with no secret, even where it is cut", async () => {
  const message = `One\r\n\u001b[31mtwo ${'x'.repeat(275)} ${KEY} ${'y'.repeat(50_000)}`
  for (const status of [200, 400]) {
    const fault = await faultAfter(saying(status, message))
    expect(fault.message).toMatch(/^[^\p{Cc}]{300,450}$/u)
    expect(fault.message + JSON.stringify(fault)).not.toContain(KEY.slice(0, 6))
  }
})

test('in the service, a transient fault is retried with no alert, and a lasting one fails its issue alone', async () => {
  const world = await startWorld()
  const [hiccup, filtered, refused] = [world.issue(), world.issue(), world.issue()]
  hiccup.reply = () => (hiccup.calls.length === 1 ? { raw: refusal(503) } : CLEAR)
  filtered.reply = () => ({ raw: refusal(400, { code: 'content_filter' }) })
  refused.reply = () => ({ raw: { status: 400, body: BODIES['in an array'] } })
  await Promise.all([hiccup, filtered, refused].map((issue) => issue.ping()))
  await Promise.all([hiccup.becomes('ready'), filtered.becomes('failed'), refused.becomes('failed')])
  expect((await refused.status()).reason).toContain(REASON)
  expect([hiccup.calls.length, filtered.calls.length, filtered.comments(), refused.comments()]).toEqual([2, 1, [], []])
  expect(world.alerts.join()).not.toContain('503')
})
