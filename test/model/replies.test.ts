import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseReply } from '../../src/model/reply-json.ts'
import { completion, GOOD, KEY, refusal, startClient, Verdict } from './client-rig.ts'

const JSON_TEXT = JSON.stringify(GOOD, null, 2)
const ROSY = { goal: 'Export.', risks: [], note: null }
const DRAFT = JSON.stringify(ROSY)
const fenced = (json) => `\`\`\`json\n${json}\n\`\`\``

const WRAPPINGS = {
  nothing: (json) => json,
  'a fence': fenced,
  'a bare fence, with a BOM and CRLF': (json) => `\ufeff\`\`\`\r\n${json}\r\n\`\`\`\r\n`,
  prose: (json) => `Here is my "verdict" on {id}:\n${fenced(json)}\nI hope it helps :-}`,
  'a think block with a draft': (json) => `<think>\nPerhaps ${DRAFT}, or {"goal": "\n</think>\n\n${json}`,
  'a think block that the template opened': (json) => `Perhaps ${DRAFT}.\n</think>\n${fenced(json)}`,
  'two think blocks': (json) => `<think>First.</think>\n<think>${DRAFT}</think>${json}`,
  'a thought block': (json) => `<thought>${DRAFT}</thought>${json}`,
  "Mistral's block": (json) => `[THINK]${DRAFT}[/THINK]${json}`,
  channels: (json) => `<|channel|>analysis<|message|>${DRAFT}<|end|><|channel|>final<|message|>${json}`,
  'a list of one': (json) => `[${json}]`,
  'a copy of itself': (json) => `${json}\n${JSON.stringify(JSON.parse(json))}`,
}

test('a good reply in any wrapping or field is used with no repair call', async () => {
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: DRAFT }] }
  const halves = [JSON_TEXT.slice(0, 20), JSON_TEXT.slice(20)].map((text) => ({ type: 'text', text }))
  const messages = [
    ...Object.values(WRAPPINGS).map((wrap) => ({ content: wrap(JSON_TEXT) })),
    { content: [thinking, { type: 'reasoning', text: DRAFT }, ...halves] },
    { content: '', reasoning_content: JSON_TEXT },
    { content: null, reasoning: fenced(JSON_TEXT) },
    { content: JSON_TEXT, reasoning_content: DRAFT },
  ]
  const rig = await startClient({}, (_, number) => completion(messages[number - 1]))
  for (const message of messages) expect(await rig.ask(), JSON.stringify(message)).toEqual({ reply: GOOD })
  expect(rig.requests).toHaveLength(messages.length)
})

test('no text inside a reply changes how it is unwrapped', () => {
  const pieces = ['{', '}', '"', '\\', '\n', '```', '<think>', '</think>', '{"a":', '[THINK]', ' ', 'я']
  const text = fc.array(fc.constantFrom(...pieces)).map((chosen) => chosen.join(''))
  const unwraps = fc.property(text, text, fc.constantFrom(...Object.values(WRAPPINGS)), (goal, note, wrap) => {
    const reply = { goal, risks: [1], note }
    expect(parseReply(wrap(JSON.stringify(reply)), Verdict).reply).toEqual(reply)
  })
  fc.assert(unwraps, { seed: 14, numRuns: 2000 })
})

test('an unusable reply gets one repair call, and the caller gets its text', async () => {
  const unusable = [
    ['Which rows are meant?', /It is not JSON/],
    [JSON_TEXT.slice(0, -9), /It is not JSON/],
    [`${JSON_TEXT}\n${DRAFT}`, /different JSON objects/],
    [`${fenced(DRAFT)} or ${fenced(JSON_TEXT)}`, /different JSON objects/],
    [`${JSON_TEXT}<think>No.</think>\n${DRAFT}`, /different JSON objects/],
    [`${JSON_TEXT.slice(0, -9)}\n${DRAFT}`, /It is not JSON/],
    [`{risks: [40]}\n${DRAFT}`, /It is not JSON/],
    [`<think>Perhaps ${DRAFT}`, /It is empty/],
    ['   ', /It is empty/],
    [JSON.stringify({ ...GOOD, risks: [140] }), /risks\.0/],
  ]
  const rig = await startClient()
  for (const [content, fault] of unusable) {
    rig.answer = ({ messages }) => completion({ content: messages.length === 2 ? content : DRAFT })
    expect(await rig.ask(), content).toMatchObject({ reply: ROSY, firstText: content, beforeRepair: undefined })
    const { messages } = rig.requests.at(-1).body
    expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'user'])
    expect(messages[3].content).toMatch(fault)

    rig.answer = () => completion({ content })
    expect((await rig.faultOf()).message).toMatch(new RegExp(`unusable twice.*${fault.source}`))
  }
  expect(rig.requests).toHaveLength(4 * unusable.length)
})

test('a draft in the midst of reasoning is no reply', async () => {
  const rig = await startClient({}, () => completion({ content: null, reasoning_content: `Perhaps ${DRAFT}. But no.` }))
  expect((await rig.faultOf()).message).toMatch(/unusable twice \(It is empty/)
})

test('a repair keeps the reply before it, well-formed or not, with no secret in it', async () => {
  const rig = await startClient({}, (_, number) => completion(number === 1 ? {} : { content: DRAFT }))
  const faults = () => ['The quote is not in the issue.']
  expect(await rig.ask('An issue.', { faults })).toEqual({
    reply: ROSY,
    beforeRepair: GOOD,
    firstText: JSON.stringify(GOOD),
  })
  rig.answer = (_, number) => completion({ content: number === 3 ? `{"goal":"${KEY}"}` : DRAFT })
  expect(await rig.ask()).toEqual({ reply: ROSY, malformed: { goal: '[secret]' }, firstText: '{"goal":"[secret]"}' })
})

const CUT = '{"risks":[40'
const cutOff = completion({ content: CUT }, { finish_reason: 'length' })

test('a reply that the output limit cut off is asked for with twice the limit, once', async () => {
  const rig = await startClient({}, (_, number) => (number === 2 ? completion() : cutOff))
  expect(await rig.ask()).toEqual({ reply: GOOD, firstText: CUT })
  expect((await rig.faultOf()).message).toMatch(/Raise model.maxOutputTokens/)
  expect(rig.requests.map(({ body }) => body.max_completion_tokens)).toEqual([6000, 12_000, 6000, 12_000])
})

test.each([
  "'max_tokens' or 'max_completion_tokens' is too large: 12000. This model's maximum context length is 8192 tokens",
  'max_tokens: 12000 > 8192, which is the maximum allowed number of output tokens',
])('a server with no room for twice the limit gives what it has: %s', async (message) => {
  const answers = [cutOff, refusal(400, { message }), completion()]
  const rig = await startClient({ provider: 'vllm' }, (_, number) => answers[number - 1])
  expect(await rig.ask()).toEqual({ reply: GOOD, firstText: CUT })
  expect(rig.requests.map(({ body }) => body.max_tokens)).toEqual([6000, 12_000, undefined])
})
