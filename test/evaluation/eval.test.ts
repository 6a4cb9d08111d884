import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { startModel } from '../../src/demo/sandbox/model.ts'
import { fillNulls } from '../../src/demo/sandbox/model-schema.ts'
import { packageFile } from '../../src/lib/files.ts'

const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')
const parseJsonl = (text) => JSON.parse(`[${text.trim().replaceAll('\n', ',')}]`)

/** The scripted model reads the risk that it is to give from the description. */
const row = (id, label, risk, fields = {}) => ({
  id,
  title: 'Export the list',
  description: `The list should go to a file. RISK=${risk}`,
  label,
  ...fields,
})
const CASES = [
  row('secret-a', 'vague', 80, { pair: 'twins', notes: 'giveaway' }),
  row('secret-b', 'vague', 10),
  row('secret-c', 'clear', 0, { pair: 'twins' }),
  row('secret-d', 'clear', 5),
]
const RATES = { cases: 4, recall: 0.5, falseAlarms: 0, balancedAccuracy: 0.75, auc: 1, pairAccuracy: 1 }
const many = (count) => Array.from({ length: count }, (_, index) => row(`n${index}`, 'vague', 30 + index))

function judge({ text }) {
  const risk = Number(/RISK=(\d+)/.exec(text)[1])
  const feasible = !text.includes('Only gardeners')
  const addressee = 'author'
  const ask = (question, risk) => ({ quote: null, question, options: [], addressee, risk, independent: true })
  return {
    goal: 'The list is in a file.',
    acceptance: [],
    feasible,
    obstacle: feasible ? null : 'Nobody on the team writes software.',
    answers: [],
    questions: risk ? [ask('Which name?', 1), ask('Which format?', risk)] : [],
  }
}

function batchReply({ custom_id, body }, choice = {}) {
  const reply = fillNulls(judge({ text: JSON.stringify(body) }), body.response_format.json_schema.schema)
  const choices = [{ finish_reason: 'stop', message: { content: JSON.stringify(reply) }, ...choice }]
  const usage = { prompt_tokens: 1000, completion_tokens: 100 }
  return { custom_id, error: null, response: { status_code: 200, body: { choices, usage } } }
}

async function setUp({ onTestFinished }, { cases = CASES, config = {}, reply = judge } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'triage-eval-'))
  const model = await startModel({ reply })
  onTestFinished(() => model.close().then(() => rmSync(cwd, { recursive: true })))
  const write = (name, text) => writeFileSync(join(cwd, name), text)
  const read = (name) => readFileSync(join(cwd, name), 'utf8')
  const configure = (more) =>
    write('config.yaml', JSON.stringify({ ...more, model: { baseUrl: model.url, ...more.model } }))
  const run = (...args) =>
    execa('node', [packageFile('dist/cli/main.js'), 'eval', '--config', 'config.yaml', ...args], {
      cwd,
      reject: false,
      extendEnv: false,
      env: { PATH: process.env.PATH, OPENAI_API_KEY: model.key },
    })
  async function json(...args) {
    const { stdout, exitCode } = await run('cases.jsonl', '--json', ...args)
    return { ...JSON.parse(stdout), exitCode }
  }
  async function requests() {
    await run('cases.jsonl', '--requests', 'requests.jsonl')
    return parseJsonl(read('requests.jsonl'))
  }
  configure(config)
  write('cases.jsonl', jsonl(cases))
  return { cwd, model, write, read, configure, run, json, requests }
}

describe.concurrent('live', () => {
  test('scores by the highest risk, and sends the Batch requests with no label, note or id', async (context) => {
    const { model, json, requests } = await setUp(context)
    const score = await json()
    expect(score).toMatchObject({ ...RATES, feasibilityAccuracy: null, unscored: [], exitCode: 0 })
    expect(score.results[0]).toMatchObject({ id: 'secret-a', risk: 80, question: 'Which format?' })
    expect(score.curve.find(({ minRisk }) => minRisk === 5)).toMatchObject({ recall: 1, falseAlarms: 0.5 })
    const usd = model.calls.reduce((sum, call) => sum + (call.inputTokens * 0.1 + call.outputTokens * 0.5) / 1e6, 0)
    expect(score.cost.usd).toBeCloseTo(usd, 9)

    const sent = model.calls.map(({ body }) => JSON.stringify(body))
    expect(sent.toSorted()).toEqual((await requests()).map(({ body }) => JSON.stringify(body)).sort())
    expect(new Set(sent.map((body) => body.replace(/RISK=\d+/, ''))).size).toBe(1)
  })

  test('a rerun asks only about what is missing, and a new model about everything', async (context) => {
    const { cwd, model, write, json, configure } = await setUp(context)
    const first = await json('--cache', 'kept')
    write(join('kept', readdirSync(join(cwd, 'kept'))[0]), '{"verdict":')
    configure({ questions: { minRisk: 10 } })
    expect(await json('--cache', 'kept')).toMatchObject({ recall: 1, cost: first.cost })
    expect(model.calls).toHaveLength(5)
    configure({ model: { name: 'another' } })
    await json('--cache', 'kept')
    expect(model.calls).toHaveLength(9)
  })

  test('retries a transient fault, and names a case whose reply stays unusable', async (context) => {
    let busy = 2
    const reply = (call) => {
      if (call.text.includes('RISK=0')) return { raw: { content: 'Looks fine to me.' } }
      return busy-- > 0 ? { raw: { status: 429, body: {} } } : judge(call)
    }
    const { run } = await setUp(context, { reply })
    const { stdout, stderr, exitCode } = await run('cases.jsonl')
    expect(stdout).toContain('Scored 3 of 4 cases (2 vague, 1 clear, 0 for feasibility)')
    expect(stdout).toMatch(/Recall.* 50\.0% +9\.5% to 90\.5%/)
    expect(stdout).toContain('Vague, not questioned: secret-b')
    expect(stdout).toMatch(/secret-c: .*unusable/)
    expect([stderr.includes('4/4'), exitCode]).toEqual([true, 1])
  })

  test('stops calling an API that refuses every case', async (context) => {
    const reply = () => ({ raw: { status: 404, body: { error: { message: 'No such model.' } } } })
    const { model, json } = await setUp(context, { cases: many(20), config: { concurrency: 1 }, reply })
    const { recall, unscored, exitCode } = await json()
    expect([recall, unscored.length, model.calls.length, exitCode]).toEqual([null, 20, 5, 1])
    expect(unscored[0].reason).toContain('No such model.')
  })

  test('stays within the budget, and goes on from the cache', async (context) => {
    // A call may cost $1, and does cost $0.40.
    const usage = { prompt_tokens: 1, completion_tokens: 400 }
    const reply = (call) => ({ raw: { content: batchReply(call).response.body.choices[0].message.content, usage } })
    const config = { budget: { dailyUsd: 2.1 }, model: { maxOutputTokens: 1000, price: { input: 0, output: 1000 } } }
    const { model, json } = await setUp(context, { cases: many(5), config, reply })
    const capped = await json()
    expect([model.calls.length, capped.unscored.length, capped.exitCode]).toEqual([3, 2, 1])
    expect(capped.unscored[0].reason).toContain('budget.dailyUsd')
    expect(await json()).toMatchObject({ recall: 1, unscored: [], exitCode: 0 })
    expect(model.calls).toHaveLength(5)
  })

  test('feasibility rows are judged against their team, and stay out of the clarity rates', async (context) => {
    const cases = [
      ...CASES,
      row('f1', 'clear', 90, { team: 'Only gardeners work here.', feasible: false }),
      row('f2', undefined, 91, { team: 'Two developers.', feasible: false }),
    ]
    const { json } = await setUp(context, { cases })
    expect(await json()).toMatchObject({ ...RATES, cases: 6, feasibilityAccuracy: 0.5 })
  })
})

describe.concurrent('Batch files', () => {
  test('replies are scored in any order, and a second try stands in for a failure', async (context) => {
    const { model, write, json, requests } = await setUp(context)
    const expired = { custom_id: 'secret-a', response: null, error: { code: 'batch_expired' } }
    const replies = (await requests()).map((request) => batchReply(request)).reverse()
    write('replies.jsonl', jsonl([expired, ...replies, expired]))
    const score = await json('--replies', 'replies.jsonl')
    expect(score).toMatchObject({ ...RATES, exitCode: 0 })
    expect(score.cost.usd).toBeCloseTo(0.0006, 9)
    expect(model.calls).toEqual([])
  })

  test('no failed, cut, odd or missing reply is scored', async (context) => {
    const { write, json, requests } = await setUp(context, { cases: many(7) })
    const [good, cut, odd, refused] = await requests()
    const replies = [
      batchReply(good),
      batchReply(cut, { finish_reason: 'length' }),
      batchReply(odd, { message: { content: '{"questions": []}' } }),
      batchReply(refused, { message: { refusal: 'No.' } }),
      { custom_id: 'n4', response: { status_code: 400, body: { error: { message: 'Bad schema.' } } } },
      { custom_id: 'n5', response: null, error: { code: 'batch_expired' } },
    ]
    write('replies.jsonl', jsonl(replies))
    const { recall, unscored, exitCode } = await json('--replies', 'replies.jsonl')
    expect([recall, exitCode]).toEqual([1, 1])
    const reasons = [
      /^n1 .*output tokens/,
      /^n2 .*unusable/,
      /^n3 .*declined/,
      /Bad schema/,
      /expired/,
      /^n6 .*no reply/,
    ]
    expect(unscored.map(({ id, reason }) => `${id} ${reason}`)).toEqual(reasons.map((r) => expect.stringMatching(r)))
  })

  test('a wrong file is refused, and nothing is overwritten', async (context) => {
    const { write, read, run, requests } = await setUp(context)
    const reply = batchReply((await requests())[0])
    write('twice.jsonl', jsonl([reply, reply]))
    write('other.jsonl', jsonl([{ ...reply, custom_id: 'stranger' }]))
    for (const [args, message] of [
      [['--replies', 'requests.jsonl'], 'line 1: it has no "response"'],
      [['--replies', 'twice.jsonl'], 'line 2: "secret-a" is already answered on line 1'],
      [['--replies', 'other.jsonl'], 'answers none of the cases'],
      [['--requests', 'cases.jsonl'], 'is not an earlier file of requests'],
    ]) {
      expect(await run('cases.jsonl', ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) })
    }
    expect(read('cases.jsonl')).toBe(jsonl(CASES))
  })

  test('a case that the service would refuse as too long is named and left out', async (context) => {
    const cases = [CASES[0], row('long', 'clear', 0, { description: 'many words '.repeat(10_000) })]
    const { read, run } = await setUp(context, { cases, config: { model: { maxInputTokens: 10_000 } } })
    const { exitCode, stderr } = await run('cases.jsonl', '--requests', 'requests.jsonl')
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/maxInputTokens.*long/)])
    expect(parseJsonl(read('requests.jsonl')).map(({ custom_id }) => custom_id)).toEqual(['secret-a'])
  })
})

describe.concurrent('cases files', () => {
  test('each bad row is named by its line, before any call', async (context) => {
    const { model, write, run } = await setUp(context)
    const bad = [row('x', 'maybe', 0), CASES[0], { id: 'y', title: 'T', label: 'clear' }, row('z', undefined, 0)]
    write('cases.jsonl', `${jsonl([CASES[0]])}\n{"id": \n${jsonl(bad)}`)
    const { exitCode, stderr } = await run('cases.jsonl')
    expect(stderr.split('\n  ')).toEqual([
      'cases.jsonl has a mistake:',
      'line 3: write one whole JSON object on each line',
      'line 4: label: write "clear" or "vague"',
      'line 5: id: "secret-a" is already on line 1',
      'line 6: description: write the description as text, or "" for none',
      'line 7: label: write "clear" or "vague"',
    ])
    expect([exitCode, model.calls.length]).toEqual([2, 0])
  })

  test('a BOM, CRLF, blank rows and capitals change nothing', async (context) => {
    const { write, json } = await setUp(context)
    const shouted = CASES.map((one) => ({ ...one, label: ` ${one.label.toUpperCase()}`, language: 'EN-us' }))
    write('cases.jsonl', `\uFEFF${jsonl(shouted).replaceAll('\n', '\r\n \r\n')}`)
    expect(await json()).toMatchObject(RATES)
  })

  test("a row's language is the reporter's", async (context) => {
    const { requests } = await setUp(context, { cases: [CASES[0], { ...CASES[0], id: 'ko', language: 'ko-KR' }] })
    expect((await requests()).map(({ body }) => /Korean|\bko\b/.test(JSON.stringify(body)))).toEqual([false, true])
  })

  test('the bundled cases are the default, and come in pairs', async (context) => {
    const { read, run } = await setUp(context)
    const bundled = parseJsonl(readFileSync(packageFile('examples/cases.jsonl'), 'utf8'))
    expect((await run('--requests', 'requests.jsonl')).exitCode).toBe(0)
    expect(parseJsonl(read('requests.jsonl')).map(({ custom_id }) => custom_id)).toEqual(bundled.map(({ id }) => id))
    const pairsOf = (label) => bundled.flatMap((one) => (one.pair && one.label === label ? one.pair : [])).sort()
    expect(pairsOf('vague')).toEqual([...new Set(pairsOf('clear'))])
    expect(pairsOf('vague')).toHaveLength(52)
  })
})
