import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { run as runAll } from '../../../src/cli/commands/run-all.ts'
import { fewestProposed } from '../../../src/harness/plan/partial.ts'
import { partialPlansIn } from '../../../src/harness/run/batch.ts'
import { renderReport } from '../../../src/harness/run/batch-report.ts'
import { deviation, readEarlierResults } from '../../../src/harness/run/batch-results.ts'
import { runChecks } from '../../../src/harness/run/checks.ts'
import { packageFile, readText } from '../../../src/lib/files.ts'
import { inProcess } from '../plan/command.ts'
import { cli, scratch, scriptedModel } from './rig.ts'

const book = {
  type: 'object',
  required: ['title', 'author', 'year', 'isbn'],
  properties: {
    title: { type: 'string' },
    author: { type: 'string' },
    year: { type: 'integer' },
    isbn: { type: 'string', pattern: '^(\\d{13}|\\d{9}[\\dX])$' },
  },
}
const SOLUTIONS = {
  'catalogue.schema.json': JSON.stringify({ type: 'array', items: book }),
  'fibonacci.cjs': 'const memo = [0, 1]\nconst f = (n) => (memo[n] ??= f(n - 1) + f(n - 2))\nexports.fibonacci = f',
  'index-of-max.cjs':
    'exports.indexOfMax = (list) => list.reduce((best, x, at) => (best < 0 || x > list[best] ? at : best), -1)',
}

/** In the layout that has no conclusions. */
const EARLIER = `# Results of the partial plans

| Task | Result | Steps generated | In the reference | Deviation | Time | Folder |
| --- | --- | --- | --- | --- | --- | --- |
| fibonacci | failed: T-03: a \\| b | 3 | 2 | 50% | 4.0 s | fibonacci.1 |
| index-of-max | verified | 0 | 2 | 100% | 2.0 s | index-of-max.1 |
| gone | verified | 9 | none | none | 90.0 s | gone.1 |
`

test('the bundled plans are solved through the llm executor, and the report says that a stand-in did it', async () => {
  const model = await scriptedModel(({ body, text }) => {
    if (body.response_format.json_schema.name === 'next_step') {
      return { done: /propose step 4/i.test(text), description: 'Test the function', expected_outcome: 'It works' }
    }
    const [path, content] = Object.entries(SOLUTIONS).find(([name]) => text.includes(name))
    return { read: [], files: [{ path, content }], result: 'Written.' }
  })
  const out = scratch({ 'results.md': EARLIER })
  const config = { agents: { coder: { verify: ['npm test'] } } }
  const options = { out: out.dir, standIn: true, compare: out.dir }
  const { exitCode, stdout } = await inProcess(runAll, undefined, options, { config, model })
  expect(exitCode, stdout).toBe(0)
  const report = out.read('results.md')
  expect(report).toMatch(/from a stand-in[\s\S]*100% \(3 of 3 verified\)[\s\S]*Average steps generated \| 1\.0/)
  expect(report).toMatch(/\| fibonacci \| verified \| 1 \| 2 \| 71% \| \d+\.\d s \|/)
  expect(report).toContain('| Completion rate | 50% (1 of 2 verified) | 100% (2 of 2 verified) |')
  expect(report).toContain('| Average steps generated | 1.5 | 1.0 |')
  expect(report).toContain('only one run has them: gone, book-catalogue.')
  const conclusions = report.split('## Conclusions')[1]
  expect(conclusions).toMatch(/at least two steps, and did not in book-catalogue \(1 step.*fibonacci.*index-of-max/)
  expect(conclusions).toContain('Verified now, and not in the earlier run: fibonacci.')
  const proposals = model.calls.filter(({ text }) => text.includes('total_steps is'))
  expect(proposals.map(({ text }) => text.includes('Propose at least two steps'))).toEqual(Array(6).fill(true))
})

test.each([
  [2, 4, 2],
  [1, 9, 2],
  [1, 3, 0],
  [3, 4, 0],
])('with %i steps given of %i, the model is told to propose at least %i', (given, total_steps, fewest) => {
  expect(fewestProposed({ initial_steps: Array(given), total_steps })).toBe(fewest)
})

test('the conclusions follow the figures, and a report reads back as it was written or saved', () => {
  const partial = { initial_steps: [{}], total_steps: 4, reference_plan: ['a', 'b'] }
  const trial = (slug, outcome, more) => ({
    slug,
    outcome,
    partial,
    generated: ['a', 'b'],
    repairs: 0,
    ms: 1000,
    dir: slug,
    ...more,
  })
  const trials = [
    trial('good|*one*', { end: 'done', checks: [{}] }),
    trial('bare', { end: 'done', checks: [] }, { generated: ['a', 'b', '| x | y |'] }),
    trial('broken', { end: 'blocked', blocker: 'No.' }, { generated: [], repairs: 2, ms: 8000 }),
  ]
  const report = renderReport(trials, { model: 'm', executor: 'e', standIn: false })
  expect(report.split('## Conclusions\n\n')[1].trim().split('\n')).toEqual([
    "- The plans' own checks passed for 1 of 3 tasks.",
    '- These failed, for the reasons in the table: broken.',
    '- These have no checks, so nothing shows that their work is right: bare.',
    '- Work was sent back for repair in broken (2).',
    '- The model was told to propose at least two steps, and did not in broken (0 steps, in a run that did not finish).',
    '- The model took as many steps as the reference in good\\|\\*one\\*. The model took more steps than the reference in bare.',
    '- The wording was furthest from the reference in broken (100%). It was not verified, so read its steps.',
    '- The slowest task was broken: 8.0 s, or 80% of the time.',
  ])
  const readBack = (text) => readEarlierResults(scratch({ 'results.md': text }).dir).results
  expect(readBack(`\uFEFF${report.replaceAll('\n', '\r\n')}`)).toEqual([
    { task: 'good|*one*', isVerified: true, generated: 2, deviation: 0, ms: 1000 },
    { task: 'bare', isVerified: false, generated: 3, deviation: 0.33, ms: 1000 },
    { task: 'broken', isVerified: false, generated: 0, deviation: 1, ms: 8000 },
  ])
  expect(() => readBack('# Notes')).toThrow('results.md has no table of tasks')
  expect(() => readBack(EARLIER.replace('2.0 s', 'soon'))).toThrow('results.md:6: "soon" is not a figure for time')
})

test.each([
  [
    'fibonacci',
    'fibonacci.cjs',
    'exports.fibonacci = (n) => { let [a, b] = [0, 1]; while (n--) [a, b] = [b, a + b]; return a }',
  ],
  ['fibonacci', 'fibonacci.cjs', 'const f = (n) => (n < 2 ? n : f(n - 1) + f(n - 2)); exports.fibonacci = f'],
  ['index-of-max', 'index-of-max.cjs', 'exports.indexOfMax = (list) => list.indexOf(Math.max(...list))'],
  ['index-of-max', 'index-of-max.cjs', 'process.exit(0)'],
  ['book-catalogue', 'catalogue.schema.json', SOLUTIONS['catalogue.schema.json'].replace('^', '')],
])('the check of %s rejects a near miss (%#)', async (slug, file, content) => {
  const { partial } = partialPlansIn(packageFile('examples/plans')).find((plan) => plan.slug === slug)
  const options = { cwd: scratch({ [file]: content }).dir, env: process.env, timeoutMs: 20_000, pulse: '' }
  expect(partial.initial_steps).toHaveLength(2)
  expect((await runChecks(partial.verify, options, String)).map(({ passed }) => passed)).toContain(false)
})

test('deviation runs from the same words to none in common', () => {
  expect([deviation(['Add a cache'], ['a CACHE', 'add']), deviation(['a b'], ['b c']), deviation([], ['x'])]).toEqual([
    0, 0.5, 1,
  ])
})

const { TEST_MODEL_CONFIG, OPENAI_API_KEY } = process.env

if (TEST_MODEL_CONFIG) {
  test('a real model solves the bundled plans', { timeout: 30 * 60_000 }, async () => {
    const out = scratch()
    const { model } = parse(readText(TEST_MODEL_CONFIG))
    const { all } = await cli(['run-all', '--out', out.dir], { model }, { OPENAI_API_KEY })
    console.log(all)
    expect(out.read('results.md')).toContain('3 of 3 verified')
  })
}
