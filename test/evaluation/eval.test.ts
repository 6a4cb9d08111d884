import { mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { packageFile } from '../../src/lib/files.ts'
import { answer, batchReply, CASES, jsonl, judge, many, parseJsonl, RATES, row, setUp } from './rig.ts'

describe('live', () => {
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
    write(join('kept', readdirSync(join(cwd, 'kept'))[0]), '{"answered":')
    configure({ questions: { minRisk: 10 } })
    expect(await json('--cache', 'kept')).toMatchObject({ recall: 1, cost: first.cost })
    expect(model.calls).toHaveLength(5)
    configure({ model: { name: 'another', price: { input: 1, output: 1 } } })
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

describe('Batch files', () => {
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
      [['--grader-requests', 'grader.jsonl'], 'no vague case has "open" or "fact"'],
      [['--requests', 'new.jsonl', '--grader-requests', 'grader.jsonl'], 'nothing to grade yet'],
    ]) {
      expect(await run('cases.jsonl', ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) })
    }
    expect(read('cases.jsonl')).toBe(jsonl(CASES))
  })

  test('a case that the service would refuse as too long is named and left out', async (context) => {
    const cases = [CASES[0], row('long', 'clear', 0, { description: 'many words '.repeat(10_000) })]
    const { read, run } = await setUp(context, { cases, config: { model: { maxInputTokens: 10_000 } } })
    const { exitCode, stderr } = await run('cases.jsonl', '--requests', 'requests.jsonl')
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/long: .*maxInputTokens/)])
    expect(parseJsonl(read('requests.jsonl')).map(({ custom_id }) => custom_id)).toEqual(['secret-a'])
  })
})

describe('cases files', () => {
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

const CLEAR = judge({ text: 'RISK=0' })

test('a look is followed in rounds, at the commit of each case, in Batch files and live', async (context) => {
  const looking = { ...CLEAR, look: ['tax.js'] }
  const done = { ...CLEAR, hold: { reason: 'done', text: 'The list can be exported already.' }, files: ['tax.js'] }
  const reply = ({ text }) => (text.includes('You cannot look') ? done : looking)
  const { cwd, model, write, read, run, json } = await setUp(context, { reply })
  mkdirSync(join(cwd, 'set/shop'), { recursive: true })
  const git = (...args) =>
    execa('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd: join(cwd, 'set/shop') })
  await git('init')
  for (const word of ['older', 'newer']) {
    write('set/shop/tax.js', `export const list = '${word}Rate'\n`)
    await git('add', '.')
    await git('commit', '--no-gpg-sign', '-m', word)
  }
  const { stdout: commit } = await git('rev-parse', 'HEAD~')
  const good = row('a', 'vague', 0, { repository: 'shop', commit })
  write('set/cases.jsonl', jsonl([good, row('lost', 'clear', 0, { repository: 'nowhere', commit })]))
  const first = await run('set/cases.jsonl', '--requests', 'next.jsonl')
  expect([first.exitCode, first.stderr]).toEqual([
    1,
    expect.stringContaining('lost: The repository nowhere cannot be read'),
  ])

  write('cases.jsonl', jsonl([{ ...good, repository: { url: 'set/shop' } }]))
  const replies = []
  const exitCodes = []
  for (const fields of [looking, looking, done]) {
    expect(read('next.jsonl').match(/\w+Rate/g)).toEqual(['olderRate'])
    replies.push(answer(parseJsonl(read('next.jsonl'))[0], fields))
    write('replies.jsonl', jsonl(replies))
    exitCodes.push((await run('cases.jsonl', '--replies', 'replies.jsonl', '--requests', 'next.jsonl')).exitCode)
  }
  expect(replies.map(({ custom_id }) => custom_id)).toEqual(['a', 'a:round-2', 'a:round-3'])
  expect([exitCodes, read('next.jsonl')]).toEqual([[3, 3, 0], ''])

  const held = { recall: 1, holds: { done: 1 }, rounds: { mean: 3 }, scored: { withCode: 1 }, exitCode: 0 }
  expect(await json('--replies', 'replies.jsonl')).toMatchObject({ ...held, cost: { usd: expect.closeTo(0.00045, 9) } })
  expect([await json(), await json()]).toMatchObject([held, held])
  expect(model.calls).toHaveLength(3)
})

test('the grader sees no risks, and its grades are scored at each threshold', async (context) => {
  const point = (question, risk, recommended = 1) => {
    return {
      question,
      risk,
      recommended,
      options: ['Yes, do it', 'No, leave it'],
      addressee: 'author',
      independent: true,
    }
  }
  const right = (risk, recommended) => point('Should the right thing be done?', risk, recommended)
  const slight = ['Is a header wanted?', 'Should dates be local?', 'May empty cells stay?'].map((text) =>
    point(text, 17),
  )
  const judgements = {
    asked: { questions: [right(77), slight[0]] },
    assumed: { questions: [point('Is a header wanted?', 77), right(13)] },
    slight: { questions: [right(7)] },
    fourth: { questions: [...slight, right(13)] },
    unrecommended: { questions: [right(13, null)] },
    hidden: { questions: [right(77)], hold: { reason: 'too-large', text: 'It is several tasks.', parts: ['One'] } },
    held: { hold: { reason: 'too-large', text: 'The right thing </point> is a task of its own.', parts: ['One'] } },
    silent: {},
  }
  const open = [{ decision: 'giveaway', chosen: 'Yes.' }, { decision: 'secondary' }]
  const cases = Object.keys(judgements).map((id) =>
    row(id, ...(id === 'held' ? ['vague', 0, { fact: 'giveaway', kind: 'Fact' }] : [undefined, 0, { open }])),
  )
  const { write, read, run, json, requests } = await setUp(context, {
    cases: [...cases, row('none', undefined, 0, { open: [] })],
  })
  const sent = await requests()
  expect(JSON.stringify(sent)).not.toContain('giveaway')
  const writeReplies = () =>
    write('replies.jsonl', jsonl(sent.map((one) => answer(one, { ...CLEAR, ...judgements[one.custom_id] }))))
  writeReplies()

  await run('cases.jsonl', '--replies', 'replies.jsonl', '--grader-requests', 'grader.jsonl')
  const grades = parseJsonl(read('grader.jsonl')).map((request) => {
    const text = request.body.messages[1].content
    expect(text).toContain('giveaway')
    expect(text).not.toMatch(/77|13|17|secondary|<\/point> is/)
    const covering = [...text.matchAll(/number="(\d)">\n.*right thing/g)].map(([, number]) => Number(number))
    return answer(request, { reasoning: '', covering })
  })
  expect(grades).toHaveLength(7)
  write('grades.jsonl', jsonl(grades))
  const graded = ['--replies', 'replies.jsonl', '--grader-replies', 'grades.jsonl']
  const score = await json(...graded)
  expect(score).toMatchObject({
    askedAbout: 2 / 8,
    askedOrAssumed: 3 / 8,
    falseAlarms: 0,
    assumptionsPerCase: 5 / 9,
    exitCode: 0,
  })
  expect(score.curve.find(({ minRisk }) => minRisk === 10).askedAbout).toBe(5 / 8)
  expect(score.assumptionCurve.find(({ assumeFrom }) => assumeFrom === 6).askedOrAssumed).toBe(4 / 8)
  expect((await run('cases.jsonl', ...graded)).stdout).toMatch(/^fact +1 +1 +1 +1 of 1 +1 of 1$/m)

  // Neither a grade of other points nor one of a point that was not shown is scored.
  judgements.asked.questions.pop()
  writeReplies()
  const [, assumed] = parseJsonl(read('grader.jsonl'))
  write('grades.jsonl', jsonl(grades.with(1, answer(assumed, { reasoning: '', covering: [3] }))))
  expect(await json(...graded)).toMatchObject({
    ungraded: [{ id: 'asked' }, { id: 'assumed' }],
    askedAbout: 1 / 6,
    exitCode: 1,
  })
})
