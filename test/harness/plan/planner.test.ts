import { readdirSync, writeFileSync } from 'node:fs'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { run as planCommand } from '../../../src/cli/commands/plan.ts'
import { parseConfig } from '../../../src/config/load.ts'
import { openSecrets } from '../../../src/config/secrets.ts'
import { listsIn } from '../../../src/harness/plan/author-lists.ts'
import { planFolder } from '../../../src/harness/plan/folder.ts'
import { planFile, requireSameSource } from '../../../src/harness/plan/source.ts'
import { UsageError } from '../../../src/lib/errors.ts'
import { packageFile } from '../../../src/lib/files.ts'
import { createModel } from '../../../src/model/client.ts'
import { ACTIVE, agent, repository, scratch, scriptedModel } from '../run/rig.ts'
import { inProcess } from './command.ts'

const REQUEST = `# Export the invoices

Accountants need a file.

Steps to reproduce:
1. Open the list

## Steps
1. Write \`toCsv()\` in *src/export*
   - quote every cell
2. Add the button | toolbar
`
const TOKEN = 'token-of-the-tracker'
const REPLY = {
  goal: 'Invoices can be downloaded.',
  acceptance: ['Two invoices give two rows.'],
  scope: ['src/**'],
  outOfScope: ['src/legacy/**'],
  notToDo: ['restyling'],
  stepLists: null,
  tasks: [
    { title: 'add the button | toolbar', detail: 'Again', expected_outcome: '' },
    { title: 'Describe it', detail: 'In the manual.', expected_outcome: 'A page' },
  ],
  decisions: [{ question: 'Which rows?', options: ['All: simple, but large', 'Filtered: as on screen'] }],
}

const SMALL_JOB = { ...REPLY, stepLists: [], tasks: [], decisions: [] }

async function planWith(reply, request = REQUEST) {
  const [repo, model] = [repository(), await scriptedModel(() => reply)]
  const file = scratch().write('export.md', request)
  const go = () => inProcess(planCommand, file, { dir: repo.dir }, { model })
  return { repo, model, go, read: planFolder(repo.dir, 'export').read }
}

/** Plans `export.md` in this process. */
async function planHere({ reply, repo = repository(), request = REQUEST, modelConfig, ...planner }) {
  const server = await scriptedModel(reply)
  const config = parseConfig({ model: { baseUrl: server.url, ...modelConfig } })
  const secrets = await openSecrets(config, { OPENAI_API_KEY: server.key, YOUTRACK_TOKEN: TOKEN })
  onTestFinished(secrets.close)
  const folder = planFolder(repo.dir, 'export')
  const source = { kind: 'markdown', slug: 'export', file: scratch().write('export.md', request) }
  await planFile(folder, source, { model: createModel(config.model, secrets), redact: secrets.redact, ...planner })
  return { folder, source, redact: secrets.redact, sent: server.calls.map(({ text }) => text) }
}

test("a Markdown file's steps come first, word for word, and the plan is never overwritten", async () => {
  const { repo, model, go, read } = await planWith(REPLY, `\uFEFF${REQUEST.replaceAll('\n', '\r\n')}`)
  expect(await go()).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('D-01  Which rows?') })
  const { title, tasks, steps, rules, ...plan } = read()
  expect([title, ...tasks.slice(1).map((task) => task.title)]).toEqual([
    'Export the invoices',
    'Write `toCsv()` in *src/export*',
    'Add the button | toolbar',
    'Describe it',
  ])
  expect(steps.get(1).detail).toContain('- quote every cell')
  expect(steps.get(3).detail).toBe('In the manual.\n\nExpected outcome: A page')
  expect(rules).toMatch(/Accountants need a file[\s\S]*Open the list/)
  expect(rules).not.toContain('toolbar')
  expect(plan).toMatchObject({
    scope: ['src/**'],
    decisions: [{ options: 'All: simple, but large / Filtered: as on screen' }],
  })
  expect(model.calls[0].text).toContain('old.txt')

  repo.write(`${ACTIVE}/PLAN.md`, 'mine')
  await expect(go()).rejects.toThrow(UsageError)
  expect([repo.read(`${ACTIVE}/PLAN.md`), model.calls.length]).toEqual(['mine', 1])
})

test('a small job is one task in two short files, with no pasted secret, and knows its own request', async () => {
  const repo = repository()
  const request = `# Export the invoices\n\nLog in with ${TOKEN}.`
  const { folder, source, redact } = await planHere({ repo, request, reply: () => SMALL_JOB })
  expect(folder.read().tasks.slice(1)).toMatchObject([{ title: 'Export the invoices' }])
  expect(readdirSync(folder.path())).toEqual(['PLAN.md', 'TASK.md'])
  expect(repo.read(`${ACTIVE}/PLAN.md`)).toContain('with [secret].')
  expect(`${repo.read(`${ACTIVE}/PLAN.md`)}${repo.read(`${ACTIVE}/TASK.md`)}`.split('\n').length).toBeLessThan(45)

  writeFileSync(source.file, `\uFEFF${request.replaceAll('\n', '\r\n')}\r\n`)
  expect(() => requireSameSource(folder, source, redact)).not.toThrow()
  writeFileSync(source.file, '# Export the invoices')
  expect(() => requireSameSource(folder, source, redact)).toThrow('was not made from')
})

test('the command that `plan` suggests runs the plan, with the checks that it picked by name', async () => {
  const model = await scriptedModel(() => ({ ...SMALL_JOB, checks: ['E2E', 'touch from-the-model'] }))
  const coder = agent(undefined, { checks: { e2e: 'echo picked', slow: 'echo unpicked', own: 'echo mine' } })
  const agents = { coder: coder.config, other: { checks: { e2e: 'true', slow: 'true' } } }
  const repo = repository()
  const file = repo.write('my task.md', REQUEST)
  const { stdout } = await inProcess(planCommand, file, { dir: repo.dir }, { config: { agents }, model })
  expect(model.calls[0].text).toContain('- e2e: echo picked\n- slow: echo unpicked')
  expect(model.calls[0].text).not.toMatch(/echo mine|my task\.md/)
  expect(model.calls[1].text).toContain('"touch from-the-model" is not the name of a listed check')

  const suggested = /Read it, then: issue-triage (.*)/.exec(stdout)[1]
  const env = { HOME: repo.dir, MAIN: packageFile('dist/cli/main.js') }
  const ran = await execa('sh', ['-c', `node "$MAIN" ${suggested}`], { env })
  expect(ran.stdout).toMatch(/verified[\s\S]*echo picked/)
  expect(ran.stdout).not.toMatch(/unpicked|from-the-model/)
})

const CODE = {
  'src/export/invoices.ts': 'export function exportInvoices() {\n  return "invoices for accountants: matched"\n}\n',
  'src/money.ts': 'const rounding = "looked-at"\nconst db = "postgres://app:Zx81kqPw72@db.corp/app"\n',
  'private/invoices.ts': '// Export the invoices: hidden\n',
  '.env': 'EXPORT_INVOICES=hidden\n',
  '.codex/tasks/completed/old/PLAN.md': '# Export the invoices: hidden\n',
}

test('the planner sees matching code, may look twice, and never sees a secret or an excluded file', async () => {
  const look = ['src/money.ts', '.env', 'private/invoices.ts']
  const { sent, folder } = await planHere({
    repo: repository(CODE),
    exclude: ['private'],
    reply: () => ({ ...SMALL_JOB, look }),
  })
  expect(sent.map((text) => text.includes('You cannot look'))).toEqual([false, false, true])
  expect(sent[0]).toContain('accountants: matched')
  expect(sent[1]).toMatch(/looked-at[\s\S]*Nothing was found for: \.env/)
  expect(sent.join()).not.toMatch(/hidden|Zx81kqPw72/)
  expect(folder.read().scope).toEqual(['src/**'])
})

test('code gives way to the request when tokens are short', async () => {
  const lines = (file) => Array.from({ length: 30 }, (_, n) => `exportInvoices(${file}, ${n}, 'accountants')\n`)
  const repo = repository(Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`src/${n}.ts`, lines(n).join('')])))
  const tight = await planHere({ repo, modelConfig: { maxInputTokens: 4000 }, reply: () => SMALL_JOB })
  expect(tight.sent).toEqual([expect.stringMatching(/code is left out[\s\S]*Accountants need a file/)])
})

test.each([
  ['To do:\n* [ ] one\n* [ ] two', [['one', 'two']]],
  ['1) one\nwrapped\n\n2) two\n\nThanks', [['one\nwrapped', 'two']]],
  ['Step 1: one\nStep 2: two', [['one', 'two']]],
  ['1. one\n```\n2. code\n```\n2. two', [['one\n```\n2. code\n```', 'two']]],
  ['- a note\n\nAcceptance criteria:\n1. fast\n\n```\n1. code\n```', []],
])('the steps in %j', (text, expected) => {
  expect(listsIn(text).flatMap((list) => (list.looksLikeSteps ? [list.items] : []))).toEqual(expected)
})
