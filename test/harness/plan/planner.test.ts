import { expect, test } from 'vitest'
import { listsIn } from '../../../src/harness/plan/author-lists.ts'
import { planFolder } from '../../../src/harness/plan/folder.ts'
import { outlineOf } from '../../../src/harness/plan/outline.ts'
import { ACTIVE, cli, repository, scratch, scriptedModel } from '../run/rig.ts'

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

async function planWith(reply, request = REQUEST) {
  const [repo, model] = [repository(), await scriptedModel(() => reply)]
  const file = scratch().write('export.md', request)
  const go = () =>
    cli(
      ['plan', file, '--dir', repo.dir],
      { model: { baseUrl: model.url } },
      { OPENAI_API_KEY: model.key, YOUTRACK_TOKEN: TOKEN },
    )
  return { repo, model, go, read: planFolder(repo.dir, 'export').read }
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
  expect(model.calls[0].text).toContain('src/legacy/old.txt')

  repo.write(`${ACTIVE}/PLAN.md`, 'mine')
  expect([(await go()).exitCode, repo.read(`${ACTIVE}/PLAN.md`), model.calls.length]).toEqual([2, 'mine', 1])
})

test('a small job whose lists are not steps is one task, and a pasted secret stays out of its plan', async () => {
  const reply = { ...REPLY, stepLists: [], tasks: [], decisions: [] }
  const { repo, go, read } = await planWith(reply, `${REQUEST}\nLog in with ${TOKEN}.`)
  expect((await go()).exitCode).toBe(0)
  expect(read().tasks.slice(1)).toMatchObject([{ title: 'Export the invoices' }])
  expect(repo.read(`${ACTIVE}/PLAN.md`)).toContain('with [secret].')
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

test('a large repository is outlined by folder', () => {
  const files = Array.from({ length: 1000 }, (_, n) => `src/part${n % 2}/file${n}.ts`)
  expect(outlineOf(['README.md', ...files])).toBe('README.md\nsrc/part0/ (500 files)\nsrc/part1/ (500 files)')
})
