import { symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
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
const manyFiles = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`src/f${n}.txt`, `content ${n}.`]))

test('a small scope is shown at once, and files are written and deleted', async () => {
  const repo = planned(ONE_TASK, { 'src/a.txt': 'alpha', 'src/b.txt': 'beta' })
  const model = await inTurn(writes({ './src/a.txt': 'new', 'src/b.txt': null, 'src/deep/c.txt': 'gamma' }))
  expect((await carryOut(repo, {}, { model })).end).toBe('done')
  expect([repo.read('src/a.txt'), repo.has('src/b.txt'), repo.read('src/deep/c.txt')]).toEqual(['new', false, 'gamma'])
  expect(model.calls.map(({ text }) => text)).toEqual([expect.stringMatching(/Quote every cell[\s\S]*alpha/)])
  expect(model.calls[0].text).not.toMatch(/TASK\.md|completed\/|working directory/)
})

test('it sees what it asks for, but no ignored file, link or file past the token limit', async () => {
  const huge = Array.from({ length: 9000 }, (_, n) => `w${n}`).join(' ')
  const repo = planned(ONE_TASK, { ...manyFiles, '.gitignore': '.env\n', '.env': 'hidden', 'src/huge.txt': huge })
  symlinkSync('../.env', repo.path('src/link'))
  repo.git('add', 'src/link')
  repo.git('commit', '-qm', 'Link')
  const model = await inTurn(
    writes({}, { read: ['src/f7.txt', '.env', 'src/link', 'src/huge.txt', 'src/legacy/'] }),
    writes({}),
  )
  expect((await carryOut(repo, {}, { model, modelConfig: { maxInputTokens: 4000 } })).end).toBe('done')
  expect(model.calls[1].text).toMatch(
    /content 7\.[\s\S]*src\/huge.txt: does not fit[\s\S]*a folder, which holds:\nold.txt/,
  )
  expect(model.calls[1].text).not.toMatch(/hidden|content 8\.|w100/)
})

test('a file is not replaced unseen', async () => {
  const repo = planned(ONE_TASK, manyFiles)
  const model = await inTurn(writes({ 'src/f1.txt': 'blind' }), writes({ 'src/f1.txt': 'content 1. More.' }))
  await carryOut(repo, {}, { model })
  expect(model.calls[1].text).toContain('content 1.')
  expect(repo.read('src/f1.txt')).toBe('content 1. More.')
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
