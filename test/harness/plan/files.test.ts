import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import MarkdownIt from 'markdown-it'
import { describe, expect, test } from 'vitest'
import { readLog } from '../../../src/harness/plan/execution-log.ts'
import { planFolder } from '../../../src/harness/plan/folder.ts'
import { readPage } from '../../../src/harness/plan/markdown.ts'
import { commandsOf } from '../../../src/harness/plan/named-checks.ts'
import { renderPlan } from '../../../src/harness/plan/new-plan.ts'
import { readPartialPlan } from '../../../src/harness/plan/partial.ts'
import { parsePlanFile, withDecision, withLogEntry } from '../../../src/harness/plan/plan-file.ts'
import { parseTaskFile } from '../../../src/harness/plan/task-file.ts'
import { recordEnd, recordStart } from '../../../src/harness/run/record.ts'
import { packageFile, readText } from '../../../src/lib/files.ts'
import { oneLine } from '../../../src/lib/text.ts'
import { ACTIVE, DRAFT, scratch } from '../run/rig.ts'

const NAMES = ['TASK.md', 'PLAN.md', 'plan.json', 'execution_log.json']
const V1 = Object.fromEntries(NAMES.map((name) => [name, readText(packageFile(`test/fixtures/plan-v1/${name}`))]))

function open(change = (text) => text, only = ['TASK.md', 'PLAN.md']) {
  const files = scratch(
    Object.fromEntries(NAMES.map((name) => [`${ACTIVE}/${name}`, only.includes(name) ? change(V1[name]) : V1[name]])),
  )
  return { folder: planFolder(files.dir, 'export'), bytes: (name) => readFileSync(files.path(`${ACTIVE}/${name}`)) }
}

const meaning = ({ base, tasks, scope, outOfScope, decisions, steps }) =>
  JSON.stringify([
    base,
    tasks.map(({ number, title, done }) => [number, title, done]),
    scope,
    outOfScope,
    decisions.map(({ number, question, options, decision }) => [number, question, options, decision]),
    [...steps.keys()],
  ]).toLowerCase()

function finishSecondTask(folder) {
  const plan = folder.read()
  recordStart(folder, plan.tasks[2])
  recordEnd(folder, plan, plan.tasks[2], {
    status: 'Completed',
    output: 'Added.',
    checks: [],
    attempts: 1,
    durationMs: 5,
  })
}

test('the files of version 1 open', () => {
  const { folder } = open()
  const plan = folder.read()
  expect(plan).toMatchObject({
    base: expect.stringMatching(/^[\da-f]{40}$/),
    tasks: [{ done: true }, { title: 'Write the serializer', done: true }, { title: 'Add the button', done: false }],
    scope: ['src/**', 'test/**'],
    outOfScope: [],
    checks: [],
    decisions: [
      { question: 'Which separator?', options: 'Comma: usual / Pipe (|): rare in data', decision: undefined },
    ],
    partial: { total_steps: 4, verify: ['test -f src/export.ts'] },
  })
  expect(plan.steps.get(2).detail).toBe('Expected outcome: It is in the toolbar')
  expect(readLog(folder, plan)).toMatchObject({
    result: 'waiting',
    steps: [{ number: 1, checks: [{ passed: true }] }, { number: 2 }],
  })
})

test('a plan whose name ends in a number knows its own files', () => {
  const paths = ['active/v1.2', 'completed/v1.2', 'completed/v1.2.1', 'completed/v1', 'active/v1.2.1']
  const { holds } = planFolder('', 'v1.2')
  expect(paths.filter((path) => holds(`.codex/tasks/${path}/TASK.md`))).toEqual(paths.slice(0, 3))
})

describe('a plan as a person saves it', () => {
  test.each([
    ['BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['upper case', (text) => text.toUpperCase()],
    ['lower case', (text) => text.toLowerCase()],
    ['stars', (text) => text.replace(/^( *)- /gm, '$1* ')],
    ['numbers', (text) => text.replace(/^- /gm, '1. ')],
    ['tabs', (text) => text.replace(/^ {2}/gm, '\t')],
    ['no indent', (text) => text.replace(/^ +/gm, '')],
    ['blank lines', (text) => text.replaceAll('\n', '  \n\n')],
    ['no last line end', (text) => text.trimEnd()],
    [
      'bold',
      (text) => text.replace(/- (Scope|Status|Base commit):/g, '- **$1:**').replace(/\] (T-\d+\.)/g, '] **$1**'),
    ],
    ['plain headings', (text) => text.replace(/^## \d\. /gm, '## ')],
    ['a nested scope', (text) => text.replace(/Scope: (`.*`), (`.*`)/, 'Scope:\n  - $1\n  - $2')],
    ['a bare pipe', (text) => text.replace('\\|', '|')],
    ['no outer pipes', (text) => text.replace(/^\| (.*) \|$/gm, '$1')],
    ['an empty row', (text) => text.replace(/^\| D-01/m, '| | | | | |\n$&')],
    ['another column', (text) => text.replace('| ID |', '| ID | Owner |').replace('| D-01 |', '| D-01 | Olga |')],
    [
      'extra sections',
      (text) => `${text}\n## Notes\n- [ ] Tell finance\n\n\`\`\`\n- [ ] T-09. Example\n## 2. Steps\n\`\`\`\n`,
    ],
    ['a commented task', (text) => text.replace('## Tasks\n', '$&<!--\n- [ ] T-07. Later\n-->\n')],
  ])('%s reads the same, before and after an update', (_, change) => {
    const [clean, saved] = [open().folder, open(change).folder]
    expect(meaning(saved.read())).toBe(meaning(clean.read()))
    for (const folder of [clean, saved]) {
      finishSecondTask(folder)
      folder.edit('PLAN.md', withDecision({ question: 'Which icon?', options: '' }))
    }
    expect(meaning(saved.read())).toBe(meaning(clean.read()))
    expect(saved.read().tasks[2].done).toBe(true)
  })

  test('keeps its text, its line ends and its mark', () => {
    const notes = (text) => `${text.replace('Status: Waiting', '$& (ask Olga)')}\n## Notes\nAsk finance.\n`
    const { folder, bytes } = open((text) => `\uFEFF${notes(text).replaceAll('\n', '\r\n')}`)
    finishSecondTask(folder)
    for (const name of ['TASK.md', 'PLAN.md']) {
      expect(bytes(name).toString()).toMatch(/^\uFEFF#[\s\S]*\r\n## Notes\r\nAsk finance\.\r\n$/)
      expect(bytes(name).toString()).not.toMatch(/[^\r]\n/)
    }
    expect(bytes('TASK.md').toString()).toContain('Status: Completed (ask Olga)')
  })

  test('a pipe may stand in the decision, and in code in the question', () => {
    const row = '| D-01 | Use `a | b`? | Yes / No | Decided | Split on | only |'
    expect(open((text) => text.replace(/^\| D-01.*/m, row)).folder.read().decisions).toMatchObject([
      { question: 'Use `a | b`?', options: 'Yes / No', decision: 'Split on | only' },
    ])
  })

  test.each([
    ['TASK.md', 'T-02. Add', 'T-01. Add', /TASK.md:18: T-01 is used twice/],
    ['TASK.md', '[ ] T-02', '[?] T-02', /TASK.md:18: write \[x\] or \[ \]/],
    ['TASK.md', '[ ] T-02', 'T-02', /TASK.md:18: write a task as/],
    ['TASK.md', /[\s\S]*/, '', /TASK.md:1: there is no task/],
    ['TASK.md', /Base commit: \w+/, 'Base commit: --help', /TASK.md:6: the base commit/],
    ['PLAN.md', 'Decisions Required', 'Choices', /PLAN.md:\d+: .*without a "## 1. Decisions Required"/],
    ['PLAN.md', '| Open |', '| Decided |', /PLAN.md:18: .*Decision cell is empty/],
    ['PLAN.md', '| Open |', '| Open | Decided | x |', /PLAN.md:18: cannot tell which cell/],
    ['PLAN.md', '| D-01 |', '| |', /PLAN.md:18: this decision needs an ID/],
    ['PLAN.md', '\n## 2', '- D-02 Which icon?\n## 2', /PLAN.md:19: write this decision as a row/],
    ['PLAN.md', '## 1', '```\n## 1', /PLAN.md:15: this block is never closed/],
    ['plan.json', '"total_steps": 4', '"total_steps": four', /plan.json:15: this is not valid JSON/],
    ['plan.json', '"verify"', '"verfy"', /verfy: unknown key; did you mean verify/],
    ['plan.json', '"number": 2', '"number": 1', /initial_steps.1.number/],
  ])('%s with %s as %j is refused', (name, from, to, message) => {
    expect(open((text) => text.replace(from, to), [name]).folder.read).toThrow(message)
  })

  test('a legacy code page is refused, since saving would lose its letters', () => {
    expect(open((text) => Buffer.from(text.replace('serializer', 'café'), 'latin1')).folder.read).toThrow(
      'TASK.md:13: this line is not UTF-8',
    )
  })

  test("a partial plan's keys may be in any letter case", () => {
    const files = scratch({
      'a.json': V1['plan.json'],
      'b.json': `\uFEFF${V1['plan.json'].replace(/"\w+":/g, (key) => key.toUpperCase())}`,
    })
    expect(readPartialPlan(files.path('b.json'))).toEqual(readPartialPlan(files.path('a.json')))
  })
})

describe('named checks', () => {
  test.each([
    ['- Extra checks: `e2e`, `lint`', ['e2e', 'lint']],
    ['* **EXTRA CHECKS:** e2e; lint.', ['e2e', 'lint']],
    ['- Extra checks: `e2e` (slow, but worth it) and `lint`', ['e2e', 'lint']],
    ['- Extra checks: `e2e`, lint', ['e2e', 'lint']],
    ['- Extra checks:\n  - e2e\n\n  - `lint`', ['e2e', 'lint']],
    ['- Extra checks: None', []],
    ['- Extra checks:', []],
    ['- Checks: run them by hand', []],
  ])('%j', (line, names) => {
    expect(open((text) => text.replace(/^- Verification/m, `${line}\n$&`)).folder.read().checks).toEqual(names)
  })

  test('stand for commands of the config, and an unknown one is refused', () => {
    const known = { e2e: 'npm run e2e', lint: 'npm run lint' }
    expect(commandsOf({ checks: ['E2E'] }, known)).toEqual(['npm run e2e'])
    for (const name of ['rm -rf src', 'constructor']) {
      expect(() => commandsOf({ checks: [name] }, known)).toThrow(`"${name}", but the agent has e2e, lint`)
    }
  })
})

describe('any text', () => {
  const pieces = [
    '|',
    '\\',
    '`',
    '```',
    '\n',
    '\r',
    ' ',
    '*',
    '_',
    '<b>',
    '<!--',
    '-->',
    '![a](b)',
    '&lt;',
    '~~',
    'é',
    'x',
  ]
  const lines = [
    '\n## 3. State Log\n',
    '\n### T-09. x\n',
    '\n- [ ] T-05. x\n',
    '\n- Scope: `**`\n',
    '\n- Extra checks: x\n',
    '\n| D-09 | a | b | Open | |\n',
  ]
  const text = fc.array(fc.constantFrom(...pieces, ...lines), { maxLength: 8 }).map((parts) => `a${parts.join('')}`)
  const markdown = new MarkdownIt({ html: true })

  test('stays one cell of plain text in the state log', () => {
    const property = fc.property(text, (result) => {
      const edited = withLogEntry({ task: { number: 2 }, status: 'Completed', result, next: 'End' })(
        readPage('', V1['PLAN.md']),
      )
      const cells = markdown.parse(edited, {}).filter(({ type }) => type === 'inline')
      expect(cells.slice(-2).map(({ children }) => children.map(({ type, content }) => [type, content]))).toEqual([
        [['text', oneLine(result)]],
        [['text', 'End']],
      ])
    })
    fc.assert(property, { seed: 5, numRuns: 200 })
  })

  test("cannot change a new plan's tasks, scope, checks or decisions", () => {
    const property = fc.property(text, text, (a, b) => {
      const texts = {
        title: a,
        goal: b,
        acceptance: [a, `Extra checks: ${b}`],
        request: b,
        notToDo: [a],
        files: [b],
        checks: ['e2e'],
      }
      const decisions = [{ question: a, options: b, decision: a }]
      const files = renderPlan({ ...DRAFT, ...texts, decisions, steps: [{ title: a, detail: b }, DRAFT.steps[1]] })
      const plan = parsePlanFile('', files['PLAN.md'])
      expect(parseTaskFile('', files['TASK.md']).tasks.map(({ number }) => number)).toEqual([0, 1, 2])
      expect([plan.scope, plan.outOfScope, [...plan.steps.keys()]]).toEqual([DRAFT.scope, DRAFT.outOfScope, [1, 2]])
      expect(plan.checks).toEqual(['e2e'])
      expect(plan.decisions).toMatchObject([{ question: oneLine(a), options: oneLine(b), decision: oneLine(a) }])
    })
    fc.assert(property, { seed: 5, numRuns: 300 })
  })
})
