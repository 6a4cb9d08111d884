import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { vi } from 'vitest'
import { EXIT } from '../../src/cli/exit-codes.ts'
import { createProgram } from '../../src/cli/program.ts'
import { startModel } from '../../src/demo/sandbox/model.ts'
import { fillNulls } from '../../src/demo/sandbox/model-schema.ts'
import { UsageError } from '../../src/lib/errors.ts'

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')
export const parseJsonl = (text) => JSON.parse(`[${text.trim().replaceAll('\n', ',')}]`)

/** The scripted model reads the risk that it is to give from the description. */
export const row = (id, label, risk, fields = {}) => ({
  id,
  title: 'Export the list',
  description: `The list should go to a file. RISK=${risk}`,
  label,
  ...fields,
})
export const CASES = [
  row('secret-a', 'vague', 80, { pair: 'twins', notes: 'giveaway' }),
  row('secret-b', 'vague', 10),
  row('secret-c', 'clear', 0, { pair: 'twins' }),
  row('secret-d', 'clear', 5),
]
export const RATES = { cases: 4, recall: 0.5, falseAlarms: 0, balancedAccuracy: 0.75, auc: 1, pairAccuracy: 1 }
export const many = (count) => Array.from({ length: count }, (_, index) => row(`n${index}`, 'vague', 30 + index))

export function judge({ text }) {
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

export const batchReply = (request, choice) => answer(request, judge({ text: JSON.stringify(request.body) }), choice)

/** The row of a Batch output file that gives `fields` as the reply. */
export function answer({ custom_id, body }, fields, choice = {}) {
  const reply = fillNulls(fields, body.response_format.json_schema.schema)
  const choices = [{ finish_reason: 'stop', message: { content: JSON.stringify(reply) }, ...choice }]
  const usage = { prompt_tokens: 1000, completion_tokens: 100 }
  return { custom_id, error: null, response: { status_code: 200, body: { choices, usage } } }
}

export async function setUp({ onTestFinished }, { cases = CASES, config = {}, reply = judge } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'triage-eval-'))
  const model = await startModel({ reply })
  onTestFinished(() => model.close().then(() => rmSync(cwd, { recursive: true })))
  const write = (name, text) => writeFileSync(join(cwd, name), text)
  const read = (name) => readFileSync(join(cwd, name), 'utf8')
  const configure = (more) =>
    write('config.yaml', JSON.stringify({ ...more, model: { baseUrl: model.url, ...more.model } }))
  /** Runs the command line in this process, since starting one for each run would take most of the time. */
  async function run(...args) {
    const [stdout, stderr] = [[], []]
    const home = process.cwd()
    process.chdir(cwd)
    vi.stubEnv('OPENAI_API_KEY', model.key)
    vi.spyOn(console, 'log').mockImplementation((text) => stdout.push(text))
    vi.spyOn(console, 'error').mockImplementation((text) => stderr.push(text))
    vi.spyOn(process.stderr, 'write').mockImplementation((text) => stderr.push(text))
    const ended = (exitCode) => ({ stdout: stdout.join('\n'), stderr: stderr.join('\n'), exitCode })
    try {
      await createProgram().parseAsync(['eval', '--config', 'config.yaml', ...args], { from: 'user' })
      return ended(process.exitCode)
    } catch (error) {
      if (!(error instanceof UsageError)) throw error
      stderr.push(error.message)
      return ended(EXIT.usage)
    } finally {
      process.exitCode = undefined
      process.chdir(home)
      vi.unstubAllEnvs()
      vi.restoreAllMocks()
    }
  }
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
