import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { partialPlansIn } from '../../../src/harness/run/batch.ts'
import { deviation } from '../../../src/harness/run/batch-results.ts'
import { runChecks } from '../../../src/harness/run/checks.ts'
import { packageFile, readText } from '../../../src/lib/files.ts'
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

test('the bundled plans are solved through the llm executor, and the report says that a stand-in did it', async () => {
  const model = await scriptedModel(({ body, text }) => {
    if (body.response_format.json_schema.name === 'next_step') {
      return { done: text.includes('Propose step 4'), description: 'Test the function', expected_outcome: 'It works' }
    }
    const [path, content] = Object.entries(SOLUTIONS).find(([name]) => text.includes(name))
    return { read: [], files: [{ path, content }], result: 'Written.' }
  })
  const out = scratch()
  const config = { model: { baseUrl: model.url }, agents: { coder: { verify: ['npm test'] } } }
  const { exitCode, all } = await cli(['run-all', '--out', out.dir, '--stand-in'], config, {
    OPENAI_API_KEY: model.key,
  })
  expect(exitCode, all).toBe(0)
  const report = out.read('results.md')
  expect(report).toMatch(/from a stand-in[\s\S]*100% \(3 of 3 verified\)[\s\S]*Average steps generated \| 1\.0/)
  expect(report).toMatch(/\| fibonacci \| verified \| 1 \| 2 \| 71% \| \d+\.\d s \|/)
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
