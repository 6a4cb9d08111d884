import { existsSync, readFileSync } from 'node:fs'
import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { startTracker } from '../../../src/demo/sandbox/tracker.ts'
import { createJson } from '../../../src/demo/sandbox/tracker-json.ts'
import { ROUTES } from '../../../src/demo/sandbox/tracker-routes.ts'
import { BOT, createState } from '../../../src/demo/sandbox/tracker-state.ts'
import { packageFile } from '../../../src/lib/files.ts'
import { createCheck } from './openapi.ts'

const OPENAPI = process.env.YOUTRACK_OPENAPI || packageFile('../shared/facts/youtrack-openapi.json')
const DAY_MS = 86_400_000

/** One of everything that the sandbox can show. */
function seed(actions) {
  const parent = actions.createIssue({ summary: 'Reports', assignee: ['ann', 'bo'], resolved: true, restricted: true })
  const issue = actions.createIssue({ summary: 'Export', description: 'As CSV', parent })
  actions.createIssue({ summary: 'Import', project: 'OPS', assignee: null })
  actions.project('OPS', { description: 'Two developers' })
  const comment = actions.comment(issue, BOT, 'Which rows?', { restricted: true })
  actions.deleteComment(issue, actions.comment(issue, null, 'Oops'))
  const file = actions.attach(issue, 'rows.csv', 'text/csv', 'a,b', { comment })
  actions.attach(issue, 'dump', null, '')
  issue.tags.push('triage: waiting')
  actions.react(comment, 'ann', 'two')
  actions.link(issue, 'depends on', parent)
  actions.setField(issue, 'Stage', 'New', {
    type: 'state',
    transitions: { New: { start: 'Begun' } },
    values: ['Begun'],
  })
  const values = { Priority: 'Major', Notes: 'A text', Points: 3, Share: 0.5, Platforms: ['Web', 'iOS'] }
  for (const [name, value] of Object.entries(values)) actions.setField(issue, name, value)
  const article = actions.article({ parent: actions.article({ restricted: true }), attachments: [{ name: 'a.pdf' }] })
  return { issue, comment, file, article }
}

let tracker = null
let seeded = null
beforeEach(async () => {
  tracker = await startTracker()
  seeded = seed(tracker)
})
afterEach(() => tracker.close())

async function call(method, path, json) {
  const headers = { authorization: `Bearer ${tracker.token}`, 'content-type': 'application/json' }
  const response = await fetch(`${tracker.url}/api${path}`, { method, headers, body: JSON.stringify(json) })
  const text = await response.text()
  return { status: response.status, body: text ? JSON.parse(text) : undefined }
}
const get = async (path) => (await call('GET', path)).body

/** A `fields` list of every key that these entities have, some levels deep. */
function fieldsOf(values, depth) {
  const entities = values
    .flatMap((value) => (typeof value === 'function' ? value() : value))
    .filter((value) => value?.$type)
  const names = depth === 0 ? [] : [...new Set(entities.flatMap(Object.keys))]
  const withInner = (name) => {
    const children = entities.map((entity) => entity[name])
    const inner = fieldsOf(children, depth - 1)
    return inner ? `${name}(${inner})` : name
  }
  return names.map(withInner).join(',')
}

// YouTrack's OpenAPI file is JetBrains' own, so it is not kept in the project.
if (existsSync(OPENAPI)) {
  describe("against YouTrack's OpenAPI file", () => {
    const departures = createCheck(JSON.parse(readFileSync(OPENAPI, 'utf8')))
    const state = createState(() => {})
    const json = createJson(state, BOT)
    const { issue, comment, article } = seed(state.actions)
    const samples = [json.issue(issue), json.comment(issue, comment), json.user(BOT), json.tag(state.tags[0])]
    const project = state.findProject('DEMO')
    samples.push(json.project(project), json.article(article), ...json.projectFields(project))
    samples.push(...json.customFields(issue), ...json.links(issue), ...json.reactionsTo(comment))
    const fields = fieldsOf(samples, 3)
    const changes = {
      '/issues/:id': { customFields: [{ $type: 'StateIssueCustomField', name: 'State', value: { name: 'Done' } }] },
      '/issues/:id/customFields/:childId': { $type: 'StateMachineIssueCustomField', event: { id: 'start' } },
    }

    test.each(Object.keys(ROUTES))('%s conforms, with every field asked for', async (signature) => {
      const [method, route] = signature.split(' ')
      const path = route
        .replace('users/:id', 'users/ann')
        .replace('projects/:id', 'projects/OPS')
        .replace('articles/:id', 'articles/DEMO-A-2')
        .replace('customFields/:childId', `customFields/${tracker.field('DEMO', 'Stage').id}`)
        .replace('issues/:id', `issues/${seeded.issue.key}`)
        .replace('comments/:childId', `comments/${seeded.comment.id}`)
        .replace('tags/:childId', `tags/${tracker.tags[0].id}`)
      const change = changes[route] ?? { text: 'All', id: tracker.tags[1].id, name: 'mine' }
      const { status, body } = await call(method, `${path}?fields=${fields}`, method === 'POST' ? change : undefined)
      expect(status).toBe(200)
      expect(body).not.toEqual([])
      expect(departures(method, route, body)).toEqual([])
    })

    test('the check finds a wrong key, value, subtype and route', () => {
      const wrong = { $type: 'Issue', assignee: null, created: '1', tags: null, visibility: { $type: 'User' } }
      expect(departures('GET', '/issues/:id', wrong)).toHaveLength(4)
      expect(departures('GET', '/tickets', [])).toHaveLength(1)
    })
  })
}

describe("YouTrack's habits", () => {
  test('only the fields asked for come back, an unknown one is left out, and broken ones are refused', async () => {
    const { id } = seeded.issue
    expect(await get('/issues/demo-2')).toEqual({ $type: 'Issue', id })
    const picked = { $type: 'Issue', resolved: null, project: { $type: 'Project' } }
    expect(await get(`/issues/${id}?fields=resolved,project,assignee`)).toEqual(picked)
    for (const bad of ['*', 'project(id', 'id)']) expect((await call('GET', `/issues?fields=${bad}`)).status).toBe(400)
  })

  test('custom fields, their values, links and link types have ids', async () => {
    const { customFields, links } = await get('/issues/DEMO-2?fields=customFields(id,value(id)),links(id,linkType(id))')
    const entities = [
      ...customFields.slice(0, 3).flatMap((field) => [field, field.value]),
      ...links.flatMap((link) => [link, link.linkType]),
    ]
    for (const { id } of entities) expect(id).toMatch(/^\d+-\d+[st]?$/)
  })

  test('a list stops at 42 rows unless it is paged', async () => {
    for (let count = 0; count < 48; count++) tracker.comment(seeded.issue, 'ann', 'More')
    const pages = ['', '$top=-1', '$top=20&$skip=40', '$skip=50'].map((page) => get(`/issues/DEMO-2/comments?${page}`))
    expect((await Promise.all(pages)).map((rows) => rows.length)).toEqual([42, 50, 10, 0])
  })

  test('a soft-deleted comment takes an edit, shows no text, and DELETE ends it', async () => {
    const path = `/issues/DEMO-2/comments/${seeded.comment.id}?fields=text,deleted`
    await call('POST', path, { deleted: true })
    expect(await call('POST', path, { text: 'New' })).toMatchObject({
      status: 200,
      body: { text: null, deleted: true },
    })
    await call('DELETE', path)
    expect((await call('GET', path)).status).toBe(404)
  })

  test('an edit with an empty comment id makes a new comment', async () => {
    expect((await call('POST', '/issues/DEMO-2/comments/', { text: 'Again' })).status).toBe(200)
    expect(seeded.issue.comments.at(-1)).toMatchObject({ author: BOT, text: 'Again' })
  })

  test.each([
    ['Hi\n\n[//]: # (mark)', false],
    ['````\n```\n````\n\n[//]: # (mark)', false],
    ['```code``` in a line\n\n[//]: # (mark)', false],
    ['Hi\n[//]: # (mark)', true],
    ['Hi\n\n[//]: # (mark())', true],
    ['```js\nlet a\n\n[//]: # (mark)', true],
    ['~~~\n```\n\n[//]: # (mark)', true],
  ])('the preview of %j shows the marker: %s', async (text, shows) => {
    const { body } = await call('POST', '/issues/DEMO-2/comments?fields=textPreview', { text })
    expect(body.textPreview.includes('mark')).toBe(shows)
  })

  test('a tag is attached by its id, once, and a name is refused', async () => {
    const { id, name } = tracker.tags[0]
    expect((await call('POST', '/issues/DEMO-2/tags', { id })).status).toBe(200)
    expect((await call('POST', '/issues/DEMO-2/tags', { name })).status).toBe(400)
    expect((await call('DELETE', `/issues/DEMO-2/tags/${name}`)).status).toBe(404)
    expect(seeded.issue.tags).toEqual([name])
  })

  test.each([
    ['project: DEMO, OPS #Unresolved sort by: created asc', ['DEMO-3', 'DEMO-2', 'OPS-1']],
    ['project: DEMO tag: -{triage: waiting}', ['DEMO-1', 'DEMO-3']],
    ['updated: * .. {minus 48h}', ['DEMO-3']],
    ['updated: * .. {minus 1M}', ['DEMO-3']],
    ['updated: * .. {minus 1M 2w}', []],
    ['created: * .. {minus 1w}', ['DEMO-3']],
    ['tag: {triage: waiting}', ['DEMO-2']],
    ['commenter: me', ['DEMO-2']],
    ['looks like: DEMO-9', 'invalid_query'],
    ['colour: red', []],
    ['(((( sort by: created desc', ['OPS-1', 'DEMO-2', 'DEMO-1', 'DEMO-3']],
    ['project: NONE', 'invalid_query'],
    ['updated: {minus 5m} .. *', 'invalid_query'],
  ])('a search for %s gives %j', async (query, expected) => {
    tracker.createIssue({ summary: 'Old', created: Date.now() - 35 * DAY_MS })
    const hits = await get(`/issues?fields=idReadable&query=${encodeURIComponent(query)}`)
    expect(hits.error ?? hits.map(({ idReadable }) => idReadable)).toEqual(expected)
  })

  test('`looks like:` ranks a shared summary first, follows edits, and heeds the other terms', async () => {
    const create = (summary, description, project) => tracker.createIssue({ summary, description, project })
    const asked = create('Invoice totals are rounded', 'Cents go missing')
    const inText = create('Wrong sums', 'The invoice has rounded totals')
    const inSummary = create('Rounded invoice totals', 'Seen on Monday')
    create('Rounded invoice totals', null, 'OPS')
    const alike = async () =>
      (await get(`/issues?fields=id&query=project: DEMO looks like: ${asked.key}`)).map(({ id }) => id)
    expect(await alike()).toEqual([asked.id, inSummary.id, inText.id])
    tracker.edit(inSummary, { summary: 'Slow login' })
    expect(await alike()).toEqual([asked.id, inText.id])
  })

  test('a link shows on both issues, each in its own direction, until it is removed', async () => {
    const other = tracker.createIssue({ summary: 'Again' })
    const linksOf = async ({ key }) =>
      (await get(`/issues/${key}/links?fields=direction,linkType(name),issues(idReadable)`)).flatMap((link) =>
        link.issues.map(({ idReadable }) => `${link.direction} ${link.linkType.name} ${idReadable}`),
      )
    const phrases = ['relates to', 'duplicates', 'subtask of']
    for (const phrase of phrases) tracker.link(other, phrase, seeded.issue)
    expect(await linksOf(other)).toEqual(['BOTH Relates DEMO-2', 'INWARD Duplicate DEMO-2', 'INWARD Subtask DEMO-2'])
    expect(await linksOf(seeded.issue)).toEqual(
      expect.arrayContaining(['BOTH Relates DEMO-3', 'OUTWARD Duplicate DEMO-3', 'OUTWARD Subtask DEMO-3']),
    )
    for (const phrase of phrases) tracker.unlink(other, phrase, seeded.issue)
    expect(await linksOf(other)).toEqual([])
  })

  test('a field is set by its exact name and type, and a state machine only by an event', async () => {
    const set = async (name, $type, value) =>
      (await call('POST', '/issues/DEMO-2', { customFields: [{ name, $type, value: { name: value } }] })).status
    expect(await set('state', 'StateIssueCustomField', 'Done')).toBe(500)
    expect(await set('State', undefined, 'Done')).toBe(400)
    expect(await set('State', 'StateIssueCustomField', 'Gone')).toBe(400)
    expect(await set('Stage', 'StateMachineIssueCustomField', 'Begun')).toBe(400)
    expect(await set('State', 'StateIssueCustomField', 'Done')).toBe(200)
    expect(seeded.issue.resolved).toBe(true)
  })

  test('a renamed user keeps their id, token and comments, and a reaction is no change to the issue', async () => {
    const { id } = await get('/users/me')
    const { updated } = seeded.issue
    tracker.react(seeded.comment, BOT, 'one')
    tracker.renameUser(BOT, 'robot')
    tracker.user('robot', { banned: true })
    expect(await get('/users/me?fields=id,login,banned')).toMatchObject({ id, login: 'robot', banned: true })
    expect((await call('GET', `/users/${BOT}`)).status).toBe(404)
    const [comment] = await get('/issues/DEMO-2/comments?fields=author(id),reactions(reaction,author(id))')
    expect(comment).toMatchObject({ author: { id }, reactions: [{ reaction: 'two' }, { author: { id } }] })
    expect(seeded.issue.updated).toBe(updated)
  })

  test('a file opens by its signature alone', async () => {
    const [{ url }] = (await get('/issues/DEMO-2?fields=attachments(url)')).attachments
    const open = (link) => fetch(new URL(link, tracker.url), { redirect: 'manual' })
    expect(await (await open(url)).text()).toBe('a,b')
    expect((await open(url.replace(/\?.*/, ''))).status).toBe(400)
    expect((await open(url.replace('%0D%0A', ''))).status).toBe(301)
    seeded.file.removed = true
    expect((await open(url)).status).toBe(404)
  })

  test('no token means guest, a bad one 401, and a wrong prefix a web page', async () => {
    const me = `${tracker.url}/api/users/me?fields=guest`
    expect(await (await fetch(me)).json()).toEqual({ $type: 'Me', guest: true })
    expect((await fetch(me, { headers: { authorization: 'Bearer wrong' } })).status).toBe(401)
    const page = await fetch(new URL('/api/users/me', tracker.url))
    expect([page.status, page.headers.get('content-type')]).toEqual([200, expect.stringContaining('text/html')])
  })
})

test('the issue page takes a comment only from its own form, by one of the people', async () => {
  const page = `${tracker.url}/issue/DEMO-2`
  const post = async (origin, author, text) => {
    const request = { method: 'POST', headers: { origin }, body: new URLSearchParams({ author, text }) }
    return (await fetch(page, { ...request, redirect: 'manual' })).status
  }
  const { origin } = new URL(page)
  expect(await post('null', 'ann', '1')).toBe(403)
  expect([await post(origin, BOT, '1'), await post(origin, 'ann', ' ')]).toEqual([400, 400])
  expect(seeded.issue.comments).toHaveLength(2)
  expect(await post(origin, 'ann', 'One\r\nTwo ')).toBe(303)
  expect(seeded.issue.comments.at(-1)).toMatchObject({ author: 'ann', text: 'One\nTwo' })
})
