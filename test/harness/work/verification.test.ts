import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { splitToFit } from '../../../src/harness/work/review-parts.ts'
import { defaultSetup } from '../../../src/harness/work/setup.ts'
import { isTestFile } from '../../../src/harness/work/work-report.ts'
import { repository, scratch, WORK } from '../run/rig.ts'
import { BRANCH, planOf, review, startWork } from './rig.ts'

const COMMIT = 'git -c user.name=A -c user.email=a@b.c commit -qm Mine'
/** Put together here, so that no scanner takes this file for a leak. */
const SCANNER_KEY = ['AKIA', 'Q3F7TZ2M8KD4WB6N'].join('')

describe('work that is wrong is fed back twice, and then blocks the run', () => {
  test.each([
    ['no change', "echo 'I may not write here'", {}, /changed nothing[\s\S]*I may not write here/, 'No file differs'],
    [
      'a check that needs an ignored file',
      `${WORK}; touch src/a.local`,
      { settings: { verify: ['test ! -f src/step1.txt -o -f src/a.local'] } },
      /fail on a clean checkout/,
      'no file that git ignores',
    ],
    [
      'a check that failed before too',
      WORK,
      { settings: { verify: ['echo broken-earlier; false'] } },
      /broken-earlier[\s\S]*failing before the work began/,
      'failed before the work began',
    ],
    [
      'an unmet line',
      WORK,
      { replies: { review: review(['unmet'], 'The file has no header.') } },
      /not met[\s\S]*The file has no header/,
      'The reviewer says: The file has no header.',
    ],
    ['a repository inside', `${WORK}; git init -q src/lib`, {}, /another repository[\s\S]*src\/lib/, '- src/lib'],
  ])('%s', async (_, script, options, said, fedBack) => {
    const { issue, coder, repo, work } = await startWork({ script, files: { '.gitignore': '*.local\n' }, ...options })
    await issue.ready()
    expect([await work(), coder.prompts().length]).toEqual([['blocked'], 3])
    expect([issue.closing(), coder.prompts()[1]]).toEqual([
      expect.stringMatching(said),
      expect.stringContaining(fedBack),
    ])
    expect(repo.git('show', `${BRANCH}:.codex/tasks/active/demo-1/TASK.md`)).toContain('- [ ] T-01')
    expect(repo.git('log', '-p', BRANCH)).not.toContain('"verified"')
  })
})

test('a submodule is checked out, and neither an edit nor a local commit in it passes', async () => {
  const library = repository({ 'lib.txt': 'old\n' })
  const { issue, coder, repo, work, changed } = await startWork({
    script: `${WORK}; cd src/lib; case $n in
      1) echo new > lib.txt;; 2) git add -A; ${COMMIT};; 3) git checkout -q HEAD~;; esac`,
    settings: { verify: ['test -f src/lib/lib.txt'] },
  })
  repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library.dir, 'src/lib')
  repo.git('commit', '-qm', 'Add the library')
  await issue.ready()
  expect([await work(), changed()]).toEqual([['done'], [1, 2, 3].map((turn) => `src/step${turn}.txt`)])
  expect(coder.prompts()[1]).toContain('submodules or other repositories')
  expect(coder.prompts()[2]).toContain('git submodule update')
})

test("no secret is committed, not even through the agent's own commit or the plan", async () => {
  const { issue, coder, work, history, worktrees, changed } = await startWork({
    script: `${WORK}; echo $AGENT_KEY > src/a.json; echo ${SCANNER_KEY} | tee src/b.txt; echo more >> src/old.txt
      git add -A; ${COMMIT}`,
    settings: { env: ['AGENT_KEY'] },
    env: { AGENT_KEY: 'key-of-the-agent' },
    files: { 'src/old.txt': `${SCANNER_KEY.replace('Q3', 'Z9')}\n` },
    fields: { description: `Export the list, with key-of-the-agent or ${SCANNER_KEY}.` },
  })
  await issue.ready()
  expect([await work(), issue.closing()]).toEqual([
    ['blocked'],
    expect.stringMatching(/a secret[\s\S]*a.json[\s\S]*b.txt/),
  ])
  const posted = issue.comments('notice').map(({ text }) => text + Buffer.from(text.split(':').at(-1), 'base64url'))
  for (const text of [history(), ...posted]) expect(text).not.toMatch(new RegExp(`key-of-the-agent|${SCANNER_KEY}`))
  expect(history()).toContain('with [secret] or [secret].')
  expect(changed()).toContain('src/old.txt')
  expect(coder.prompts()[1]).toContain('src/b.txt: a secret (AWS access key) on line 1')

  issue.edit({ resolved: true })
  await work()
  expect(readFileSync(join(worktrees()[0], 'src/a.json'), 'utf8')).toBe('key-of-the-agent\n')
})

test('the text of an issue that is restricted, even during the run, is in no commit and no delivery', async () => {
  const seen = scratch()
  const { issue, work, history, commits, repo } = await startWork({
    script: `case $n in 1) ${WORK};; 2) exit 1;; 3) echo '// The service of Zebrabank goes down.' > src/a.js;; 4) echo > src/a.js;; esac`,
    settings: { deliver: [`{ echo "$TITLE"; cat "$BODY_FILE"; } > ${seen.path('seen')}`] },
    fields: { summary: 'Outage at Zebrabank', description: 'The service of Zebrabank goes down. Fix the export.' },
    replies: { plan: planOf('Protect Zebrabank', 'Tell Zebrabank') },
  })
  await issue.ready()
  expect([await work(), history()]).toEqual([['blocked'], expect.stringContaining('Zebrabank')])
  issue.edit({ restricted: true })
  await issue.recheck()
  expect([await work(), commits(), seen.read('seen')]).toEqual([
    ['done'],
    ['DEMO-1', 'DEMO-1 T-02'],
    'DEMO-1\nDEMO-1\n',
  ])
  expect(history()).not.toContain('Zebrabank')
  expect(repo.read('.git/issue-triage/plans/demo-1/TASK.md')).toContain('Tell Zebrabank')
})

test('the closing comment tells what is in doubt, and holds no line of code', async () => {
  const line = 'export const header = columns.map(quoteCell).join(",")'
  const { issue, coder, work, calls } = await startWork({
    script: `echo '${line}' > src/fixed; echo > src/a.test.js; echo 42 > src/rates/margin.txt
      test $n != 1 || echo '**Warning:** not tried in Safari, @lee'; echo 'I wrote ${line}'`,
    settings: { verify: ['test -f src/fixed'] },
    files: { 'src/a.test.js': 'one\ntwo\n', 'src/rates/margin.txt': 'margin is 41\n' },
    config: { projects: { OPS: { repository: { url: '.', exclude: ['src/rates/**'] } } } },
    replies: { review: () => review(calls('review').length < 2 ? ['unmet'] : ['met', 'unknown'], 'Open the page.') },
  })
  issue.verdict = { acceptance: ['A file downloads.', 'The button is blue.', 'It is fast.'] }
  await issue.ready()
  expect([await work(), coder.prompts().length]).toEqual([['done'], 2])
  expect(calls('review')[0].text).toMatch(/margin.txt has changed, but may not be shown/)
  expect(calls('review')[0].text).not.toContain('margin is')
  expect(issue.closing().replace(/[0-9a-f]{10}/g, 'HASH')).toMatchInlineSnapshot(`
    "@ann, coder has finished. The work is on the branch \`issue-triage/demo-1\`, which has not been pushed.

    The list can be exported.

    **Done when:**

    - ✅ Met: A file downloads.
    - ❓ **Not confirmed:** The button is blue. *Open the page.*
    - ❓ **Not confirmed:** It is fast.

    These existing test files lost lines. Please check that no test was weakened:

    - \`src/a.test.js\`

    In the agent's own words:

    - **Warning:** not tried in Safari, \`@lee\`
    - I wrote [code] finished turn 2

    These checks passed:

    - \`test -f src/fixed\`

    These checks were failing before the work began:

    - \`test -f src/fixed\`

    Commit \`HASH\` changes these files, compared with \`main (HASH)\`:

    - \`src/a.test.js\`
    - \`src/fixed\`
    - \`src/rates/margin.txt\`

    To ask for a change, describe it in a comment here. The work will go on in the same branch."
  `)
})

test('a diff too large for one call is reviewed in parts, and what fits none is not confirmed', async () => {
  const { issue, work, calls } = await startWork({
    script: "seq 1000 3500 | sed 's/^/row /' > src/rows.txt; seq -s, 20000 > src/one-line.txt",
    config: { model: { maxInputTokens: 12_000 } },
  })
  await issue.ready()
  expect(await work()).toEqual(['done'])
  const reviewed = calls('review').map(({ text }) => text)
  expect([reviewed.length > 1, reviewed.join('\n').match(/^\+row \d+$/gm).length]).toEqual([true, 2501])
  expect(issue.closing()).toMatch(/Not confirmed[\s\S]*too large for the review:\s+- `src\/one-line.txt`\n\n/)
})

test('every line of a diff is in a part that fits, or its file is named as unreviewed', async () => {
  const lengths = fc.array(fc.array(fc.integer({ min: 0, max: 9000 }), { minLength: 1, maxLength: 8 }), {
    minLength: 1,
  })
  const property = fc.asyncProperty(lengths, fc.integer({ min: 3000, max: 30_000 }), async (files, limit) => {
    const linesOf = (file) => files[file].map((length, at) => `<${file}.${at}>`.padEnd(length, 'x'))
    const patches = files.map((_, file) => ({ path: `${file}`, text: linesOf(file).join('\n') }))
    const { parts, unreviewed } = await splitToFit(patches, async (diff) => diff.length <= limit)
    const shown = new Set(parts.flatMap((part) => part.split('\n')))
    expect(parts.filter((part) => part.length > limit)).toEqual([])
    for (const { path } of patches)
      expect(linesOf(path).every((line) => shown.has(line))).toBe(!unreviewed.includes(path))
  })
  await fc.assert(property, { seed: 13, numRuns: 60 })
})

test.each([
  [['package.json', 'package-lock.json'], '.', [['npm ci', '.']]],
  [['package-lock.json'], '.', []],
  [['package.json'], '.', []],
  [['package.json', 'yarn.lock', '.yarnrc.yml'], '.', [['yarn install --immutable', '.']]],
  [['package.json', 'pnpm-lock.yaml', 'a/b/package.json'], 'a/b', [['pnpm install --frozen-lockfile', '.']]],
  [['package.json', 'yarn.lock', 'a/package.json', 'a/package-lock.json'], 'a', [['npm ci', 'a']]],
  [
    ['pyproject.toml', 'uv.lock', 'Gemfile', 'Gemfile.lock'],
    '.',
    [
      ['uv sync --locked', '.'],
      ['bundle install', '.'],
    ],
  ],
])('with %j, the default setup for %s is %j', (names, packageDir, expected) => {
  const { dir } = scratch(Object.fromEntries(names.map((name) => [name, ''])))
  expect(defaultSetup(dir, packageDir).map(({ command, dir }) => [command, dir])).toEqual(expected)
})

test('test files are told by the usual names', () => {
  const tests = ['test.js', 'test/a.js', 'a/__tests__/b.js', 'a.spec.ts', 'a_test.go', 'test_a.py', 'src/ATest.java']
  const others = ['src/latest.ts', 'src/contest/a.ts', 'attest.py', 'src/specs.d/a', 'EDIT.md']
  expect([...tests, ...others].filter(isTestFile)).toEqual(tests)
})

test("a formatter never fails on a plan's files, and what it rewrites is what gets delivered", async () => {
  const lint = '! find . -name .git -prune -o -name TASK.md -print | grep .'
  const format = 'test ! -f src/step1.txt || echo formatted > src/step1.txt'
  const { issue, coder, work, repo, calls } = await startWork({
    settings: { verify: [lint, 'test ! -f src/step1.txt || git diff --quiet HEAD', format] },
    files: { '.codex/tasks/completed/older/TASK.md': 'An earlier plan' },
  })
  await issue.ready()
  expect([await work(), coder.prompts().length]).toEqual([['done'], 1])
  expect(coder.prompts()[0]).not.toContain('failed before')
  expect([repo.git('show', `${BRANCH}:src/step1.txt`), calls('review').length]).toEqual(['formatted', 1])
  expect(repo.git('ls-tree', '--name-only', `${BRANCH}:.codex/tasks/completed`)).toBe('demo-1\nolder')
})
