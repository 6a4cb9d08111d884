// `test/fixtures/v1` holds what release 0.1.0 stored, and `0.2` what 0.2.0 did. They are never edited: every later
// release must open them.
import { cpSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { packageFile } from '../../src/lib/files.ts'
import { readMarker } from '../../src/youtrack/comments/marker.ts'
import { startWorld } from '../support/world.ts'

const fixture = (name) => packageFile(`test/fixtures/${name}`)
const json = (name) => JSON.parse(readFileSync(fixture(name), 'utf8'))

test.each([
  ['v1', 12],
  ['0.2', 13],
])('each kind of marker in %s opens with all its fields', (release, kinds) => {
  const comments = json(`${release}/comments.json`)
  expect(new Set(comments.map(({ post }) => post.about ?? post.kind)).size).toBe(kinds)
  for (const { text, post } of comments) expect(readMarker(text)).toMatchObject(post)
})

test.each([
  ['v1', 'with its data folder', [1, 2]],
  ['v1', 'from the comments alone', [1, 2]],
  ['0.2', 'with its data folder', [2, 2]],
  ['0.2', 'from the comments alone', [2, 2]],
])('a ready issue of %s stays as it is, with no call and no write, %s', async (release, how, chosen) => {
  const withData = how === 'with its data folder'
  const world = await startWorld({ start: false })
  if (withData) cpSync(fixture(`${release}/data`), world.config.dataDir, { recursive: true })
  const issue = world.issue({ fields: { 'Acceptance criteria': '' } })
  const stored = json(`${release}/issue.json`)
  Object.assign(issue.state, stored)
  await world.serve()
  // The data folder of v1 holds a waiting job for it.
  if (!withData || release !== 'v1') await issue.ping()
  await issue.becomes('ready')
  await world.quiet()
  expect(world.tracker.requests.some(({ path }) => path.endsWith(`${stored.id}/comments`))).toBe(true)
  expect([world.model.calls, world.tracker.requests.filter(({ method }) => method !== 'GET')]).toEqual([[], []])
  const questions = await world.service.store.db.selectFrom('question').selectAll().orderBy('number').execute()
  expect(questions.map(({ state, chosen }) => [state, chosen])).toEqual(chosen.map((option) => ['decided', option]))
  expect(await world.service.store.decisions.latest({ limit: 9 })).toHaveLength(2)
  expect(await world.service.store.db.selectFrom('spend').select('day').execute()).toHaveLength(withData ? 1 : 0)
})

test('links and fields that a judged issue already had first count when people next change it', async () => {
  const world = await startWorld({ start: false })
  const issue = world.issue()
  Object.assign(issue.state, json('v1/issue.json'))
  // The sandbox counts its ids up, and must get past those of the stored comments.
  for (let at = 0; at < 20; at++) world.tracker.user(`user${at}`)
  const first = world.tracker.createIssue({ summary: 'Mail server', assignee: 'lee' })
  world.tracker.link(issue.state, 'depends on', first)
  world.tracker.setField(issue.state, 'Acceptance criteria', 'Never on a Sunday.')
  await world.serve()
  await issue.becomes('ready')
  await world.quiet()
  expect([world.model.calls, world.tracker.requests.filter(({ method }) => method !== 'GET')]).toEqual([[], []])
  world.tracker.link(issue.state, 'relates to', world.tracker.createIssue({ summary: 'Receipts', assignee: 'lee' }))
  await issue.becomes('blocked')
  expect(world.model.calls[0].text).toContain('Never on a Sunday.')
})
