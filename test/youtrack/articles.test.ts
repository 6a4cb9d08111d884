import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readArticle } from '../../src/youtrack/articles.ts'
import { connectToSandbox } from './sandbox-http.ts'

/** Each article is the parent of the next. Returns the last one. */
const chain = (tracker, restrictions) =>
  restrictions.reduce((parent, restricted) => tracker.article({ parent, restricted }), null)

test('an article comes in one request, with the names of its open files', async () => {
  const { tracker, http } = await connectToSandbox()
  const attachments = [{ name: 'a.pdf' }, { name: 'pay.xls', restricted: true }, { name: 'old.png', removed: true }]
  const parent = chain(tracker, [false, false, false])
  tracker.article({ summary: 'Rounding', content: 'Half up.', parent, attachments })
  const expected = { id: 'DEMO-A-4', title: 'Rounding', text: 'Half up.', attachmentNames: ['a.pdf'] }
  expect(await readArticle(http, 'demo-a-4', 'demo')).toEqual(expected)
  expect(tracker.requests).toHaveLength(1)
  expect(await readArticle(http, parent.id, 'DEMO')).toMatchObject({ id: 'DEMO-A-3', text: '' })
})

test('an article is open only if all its ancestors are', async () => {
  const { tracker, http } = await connectToSandbox()
  const restrictedAt = fc.option(fc.nat(29), { freq: 2 })
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 30 }), restrictedAt, async (depth, at) => {
    const restrictions = Array.from({ length: depth }, (_, level) => level === at)
    const article = await readArticle(http, chain(tracker, restrictions).key, 'DEMO')
    expect(article === null).toBe(restrictions.includes(true))
  })
  await fc.assert(property, { seed: 1, numRuns: 30 })
})

test('a cycle, a very deep chain, a hidden parent and another project give null', async () => {
  const { tracker, http } = await connectToSandbox()
  const looped = chain(tracker, [false, false])
  looped.parent.parent = looped
  for (const { key } of [looped, chain(tracker, Array(100).fill(false)), tracker.article({ project: 'HR' })]) {
    tracker.requests.length = 0
    expect(await readArticle(http, key, 'DEMO')).toBeNull()
    expect(tracker.requests.length).toBeLessThanOrEqual(4)
  }
  const open = { visibility: { $type: 'UnlimitedVisibility' }, project: { shortName: 'DEMO' } }
  tracker.fault = () => ({ status: 200, body: { id: '177-1', idReadable: 'DEMO-A-1', ...open } })
  expect(await readArticle(http, 'DEMO-A-1', 'DEMO')).toBeNull()
})

test('a missing article is undefined, and what is no id is never sent', async () => {
  const { tracker, http } = await connectToSandbox()
  for (const id of ['DEMO-A-9', '..', '', 'DEMO-A-1/comments'])
    expect(await readArticle(http, id, 'DEMO')).toBeUndefined()
  expect(tracker.requests).toHaveLength(1)
})
