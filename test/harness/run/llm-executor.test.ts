import { symlinkSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { inFormOf } from '../../../src/harness/run/model-files.ts'
import { ACTIVE, carryOut, DRAFT, planned, scratch, scriptedModel } from './rig.ts'

const ONE_TASK = { steps: DRAFT.steps.slice(0, 1) }
const WHOLE = { ...ONE_TASK, scope: [], outOfScope: ['src/legacy/**'] }
const writes = (files, more = {}) => ({
  read: [],
  files: Object.entries(files).map(([path, content]) => ({ path, content })),
  result: 'Written.',
  ...more,
})
const inTurn = (...replies) => scriptedModel(() => (replies.length > 1 ? replies.shift() : replies[0]))
/** Too long to be shown whole before the model asks for it. */
const LONG = `${Array.from({ length: 3000 }, (_, n) => `line ${n}.`).join('\n')}\n`

test("matching files and earlier tasks' files are shown at once, and each keeps its line ends and mark", async () => {
  const repo = planned({}, { 'src/a.txt': '\uFEFFserializer\r\nalpha\r\n', 'src/b.txt': 'quote every cell' })
  const model = await inTurn(
    writes({ './src/a.txt': 'serializer\nnew\nlines\n', 'src/b.txt': null, 'src/deep/c.txt': 'gamma\n' }),
    writes({ 'src/deep/c.txt': '\uFEFFdelta\r\n' }),
  )
  expect((await carryOut(repo, {}, { model })).end).toBe('done')
  expect([repo.read('src/a.txt'), repo.has('src/b.txt'), repo.read('src/deep/c.txt')]).toEqual([
    '\uFEFFserializer\r\nnew\r\nlines\r\n',
    false,
    'delta\n',
  ])
  const [first, second, ...more] = model.calls.map(({ text }) => text)
  expect(first).toMatch(/Quote every cell[\s\S]*<file path="src\/a.txt">\nserializer\nalpha\n/)
  expect(first).not.toMatch(/TASK\.md|completed\/|working directory/)
  expect(second).toContain('gamma')
  expect(more).toEqual([])
})

test('a file that comes back with a line added differs by that line alone, whatever its line ends', () => {
  const line = fc.tuple(fc.constantFrom('a', 'b', ' '), fc.constantFrom('\n', '\r\n', '\r'))
  const property = fc.property(fc.constantFrom('', '\uFEFF'), fc.array(line), fc.nat(), (mark, lines, place) => {
    const old = mark + lines.flat().join('')
    const returned = lines.map(([text]) => `${text}\n`).toSpliced(place % (lines.length + 1), 0, 'new\n')
    expect(inFormOf(old, returned.join('')).replace(/new(\r\n|\r|\n)/, '')).toBe(old)
  })
  fc.assert(property, { seed: 5, numRuns: 200 })
})

test('it sees what it asks for, but no secret, ignored file, link or file past the token limit', async () => {
  const repo = planned(ONE_TASK, {
    '.gitignore': 'local.txt\n',
    'local.txt': 'hidden',
    'src/.env': 'serializer hidden',
    'docs/long.txt': LONG.replace('line 2500.', 'zebra stripes'),
  })
  symlinkSync('../local.txt', repo.path('src/link'))
  repo.git('add', 'src/link')
  repo.git('commit', '-qm', 'Link')
  const read = ['README.md', 'src/.env', 'local.txt', 'src/link', 'docs/long.txt', 'zebra', 'src/new.txt']
  const model = await inTurn(writes({}, { read }), writes({ 'src/new.txt': 'new' }))
  expect((await carryOut(repo, {}, { model, modelConfig: { maxInputTokens: 4000 } })).end).toBe('done')
  const [first, second] = model.calls.map(({ text }) => text)
  const notes = ['docs/long.txt: does not fit', 'src/.env: this file exists, but', 'src/new.txt: no file has this path']
  for (const part of ['<file path="README.md">', 'zebra stripes', ...notes]) {
    expect([first.includes(part), second.includes(part)], part).toEqual([false, true])
  }
  expect(first + second).not.toContain('hidden')
})

test('it is told that a repository is empty, and which task is the last', async () => {
  const repo = planned({}, { '.gitignore': '*\n!src\n!a.txt\n!README.md\n' })
  repo.git('rm', '-q', 'README.md')
  repo.git('commit', '-qm', 'Empty')
  const model = await inTurn(writes({ 'src/a.txt': 'a' }))
  await carryOut(repo, {}, { model })
  const [first, second] = model.calls.map(({ text }) => text)
  expect(first).toMatch(/not the last task: the plan has 1 more[\s\S]*It has no files/)
  expect(second).toMatch(/the plan's last task[\s\S]*# The repository\nsrc\/: a.txt/)
})

test('a masked secret is put back, and a file that would lose one is not written', async () => {
  const url = (password) => `url = "postgres://app:${password}@db.corp/app"\n`
  const repo = planned(ONE_TASK, { 'src/db.ini': `# serializer\n${url('Zx81kqPw72')}` })
  const model = await inTurn(
    writes({ 'src/db.ini': url('[secret]').replace('corp', 'test') }),
    writes({ 'src/db.ini': `pool = 2\n${url('[secret]')}` }),
  )
  await carryOut(repo, {}, { model })
  expect(model.calls.map(({ text }) => text).join()).not.toContain('Zx81kqPw72')
  expect(model.calls[1].text).toContain('src/db.ini: was not written')
  expect(repo.read('src/db.ini')).toBe(`pool = 2\n${url('Zx81kqPw72')}`)
})

test('a file is not replaced unseen', async () => {
  const repo = planned(ONE_TASK, { 'src/long.txt': LONG })
  const model = await inTurn(writes({ 'src/long.txt': 'blind' }), writes({ 'src/long.txt': `${LONG}More.` }))
  await carryOut(repo, {}, { model })
  expect(model.calls.map(({ text }) => text.includes(LONG))).toEqual([false, true])
  expect(repo.read('src/long.txt')).toBe(`${LONG}More.`)
})

test('nothing is written outside the scope, by any spelling', async () => {
  const [repo, outside] = [planned(WHOLE, { '.gitignore': '.env\n', '.env': 'mine' }), scratch({ target: 'kept' })]
  const links = { dir: outside.dir, file: outside.path('target'), dangling: outside.path('new'), inner: 'legacy' }
  for (const [name, target] of Object.entries(links)) symlinkSync(target, repo.path(`src/${name}`))
  repo.git('add', 'src')
  repo.git('commit', '-qm', 'Links')
  const paths = [
    ...['src/dir/new', 'src/file', 'src/dangling', 'src/inner/old.txt', 'src/x/../legacy/old.txt', outside.path('new')],
    ...[
      `../${outside.dir.split('/').at(-1)}/new`,
      '.git/config',
      '.GIT/hooks/x',
      `${ACTIVE}/PLAN.md`,
      '.env',
      'src',
      'README.md/x',
    ],
  ]
  const model = await inTurn(writes(Object.fromEntries([...paths, 'src/fine.txt'].map((path) => [path, 'x']))))
  expect((await carryOut(repo, {}, { model })).blocker).toContain('tried to write where it may not')
  for (const path of paths) expect(model.calls.at(-1).text).toContain(`\n- ${path}\n`)
  expect(repo.git('status', '--porcelain')).toBe('?? .codex/')
  expect([outside.read('target'), outside.has('new'), repo.read('.env')]).toEqual(['kept', false, 'mine'])
})

test('a choice that it leaves to a person becomes an Open row', async () => {
  const model = await inTurn(
    writes({}, { decision: { question: 'Which icon?', options: ['Disk: known', 'Arrow: new'] } }),
  )
  expect((await carryOut(planned(), {}, { model })).open).toMatchObject([{ options: 'Disk: known / Arrow: new' }])
})

test.each([
  ['hangs', { raw: { hang: true } }, 'outlasted its timeout'],
  ['refuses the request', { raw: { status: 400, body: { error: { message: 'No' } } } }, 'T-01'],
  ['only ever reads', writes({}, { read: ['README.md'] }), 'wrote none'],
])('a model that %s is a blocker', async (how, reply, reason) => {
  const settings = how === 'hangs' ? { timeout: '300ms' } : {}
  expect((await carryOut(planned(), settings, { model: await inTurn(reply) })).blocker).toContain(reason)
})
