// What the service knows beyond the issue's words: the code, the tracker and the project's decisions.
import { describe, expect, onTestFinished, test } from 'vitest'
import { readMarker } from '../../src/youtrack/comments/marker.ts'
import { createFixtures } from '../code/support.ts'
import { CHANNEL, CLEAR, DELAY, DESCRIPTION } from '../support/points.ts'
import { hasPostgres, startPostgres } from '../support/postgres.ts'
import { startWorld, until } from '../support/world.ts'

const { makeRepository } = createFixtures()
const SENDER = 'src/transport.ts'
const LINE = "const carrier = pickTransport(parcel, { fallback: 'letter', retries: 3 })"

test("the model looks at the code, later calls start with that, and a guest's issue gets none until it is an agent's", async () => {
  const matching = Object.fromEntries(
    Array.from({ length: 30 }, (_, at) => [`src/r${at}.ts`, `remind(order.unpaid, 'customer', ${at})`]),
  )
  const { dir, first } = makeRepository({ [SENDER]: `${LINE}\n${'flush(queue)\n'.repeat(20)}`, ...matching })
  const world = await startWorld({
    config: { projects: { DEMO: { triage: 'all', repository: { url: dir, tokens: 400 } } } },
  })
  world.tracker.user('visitor', { guest: true })
  const [issue, guests] = [
    world.issue({ points: [{ ...DELAY, today: `It runs ${LINE}` }] }),
    world.issue({ reporter: 'visitor', assignee: 'pedro' }),
  ]
  issue.reply = (call) =>
    call.text.includes(LINE) ? { ...issue.judgement(call), files: [SENDER] } : { ...CLEAR, look: [SENDER] }
  await Promise.all([issue.ping(), guests.ping()])
  expect(readMarker((await issue.posted('question')).text).today).toBe('It runs […]')
  issue.answer(DELAY, 'ann', 'a week')
  expect((await issue.posted('ready')).text).toContain(`**Files:** \`${SENDER}\``)
  // A look, its answer, the repair of the copied line, and the call about Ann's reply.
  expect(issue.calls.map(({ text }) => text.includes('<excerpt path="src/transport'))).toEqual([
    false,
    true,
    true,
    true,
  ])
  await issue.becomes('ready')
  const { memory } = await world.service.store.issues.get(issue.state.id)
  expect(memory.judgement.code).toMatchObject({ commits: [{ commit: first }], looks: [[SENDER]] })

  await guests.becomes('ready')
  guests.edit({ assignee: 'triage-bot' })
  await guests.posted('ready')
  expect(guests.calls.map(({ text }) => text.includes('<map>\n'))).toEqual([false, true])
})

test('a file that only the map shows may be named as one to change, but proves nothing done', async () => {
  const SCHEMA = 'db/schema.sql'
  const { dir } = makeRepository({ [SCHEMA]: 'create table zzz ();', 'src/remind.ts': 'remind(order.unpaid)' })
  const world = await startWorld({ config: { projects: { DEMO: { repository: { url: dir } } } } })
  const issue = world.issue()
  const hold = { reason: 'done', text: 'The reminders are sent already.', issue: null, evidence: null, parts: [] }
  issue.reply = () => ({ ...CLEAR, hold, files: [SCHEMA, 'db/imagined.sql'] })
  await issue.ping()
  expect((await issue.posted('ready')).text).toContain(`**Files:** \`${SCHEMA}\`\n`)
  expect(issue.calls[0].text).not.toContain('create table')
})

test('a key or password that people pasted into the issue does not reach the model', async () => {
  const world = await startWorld()
  const token = `ghp_${'a1B2c3'.repeat(6)}`
  const issue = world.issue({ description: `${DESCRIPTION} It fails with ${token}` })
  issue.say('ann', 'Try postgres://app:Hunter2Desc@db/shop\npassword: CorrectHorseBattery')
  await issue.ping()
  await issue.becomes('ready')
  expect(issue.calls[0].text).toContain('postgres://app:[secret]@db/shop')
  expect(issue.calls[0].text).not.toMatch(/ghp_|Hunter2|CorrectHorse/)
})

test('fields, links and articles are read, and leave the comments when they are restricted', async () => {
  const world = await startWorld()
  const { tracker } = world
  const article = tracker.article({ summary: 'Tone', content: 'Letters open with Dear Valued Patron.' })
  const epic = tracker.createIssue({
    summary: 'Payments',
    description: 'Reminders go through Postbird.',
    assignee: 'lee',
    fields: { State: 'On hold' },
  })
  const issue = world.issue({
    description: `${DESCRIPTION} See ${article.key}.`,
    fields: { 'Acceptance criteria': 'Never on a Sunday.' },
  })
  world.webhooks = false
  tracker.setField(issue.state, 'Margin', 'SECRET margin', { isPublic: false })
  tracker.link(issue.state, 'relates to', epic)
  tracker.comment(epic, 'olga', 'No fee, ever.')
  tracker.comment(epic, 'lee', 'SECRET remark', { restricted: true })
  tracker.link(epic, 'relates to', tracker.createIssue({ summary: 'SECRET two hops away', restricted: true }))
  world.webhooks = true
  issue.reply = ({ text }) => ({
    ...CLEAR,
    acceptance: ['Postbird', 'Valued Patron'].filter((word) => text.includes(word)).map((word) => `It uses ${word}.`),
  })
  await issue.ping()
  await issue.posted('ready')
  for (const part of ['Never on a Sunday', 'On hold', '<said by="olga">No fee', 'Postbird', 'Valued Patron'])
    expect(issue.calls[0].text).toContain(part)
  expect(issue.calls[0].text).not.toContain('SECRET')

  const everything = () => JSON.stringify(issue.comments().map(({ text }) => [text, readMarker(text)]))
  tracker.edit(epic, { restricted: true })
  await until(() => issue.comments('ready')[0] && !everything().includes('Postbird'))
  article.restricted = true
  await issue.ping()
  await until(() => issue.comments('ready')[0] && !everything().includes('Patron'))
  expect(issue.calls.at(-1).text).not.toMatch(/Postbird|Patron/)
})

test('a source that fails is named as unread, and triage goes on', async () => {
  const world = await startWorld()
  const other = world.tracker.createIssue({ summary: 'Receipts', assignee: 'lee' })
  const issue = world.issue({ description: `${DESCRIPTION} See ${other.key} and DEMO-A-1.` })
  world.tracker.fault = ({ path }) =>
    (path.endsWith('/issues') || path.includes(other.key) || path.includes('/articles')) && { status: 403 }
  await issue.ping()
  expect((await issue.posted('ready')).text).toContain(`\`${other.key}\`, \`DEMO-A-1\`, similar issues`)
})

test('a dependency is freed by the other issue, and a reaction is found by the sweep', async () => {
  const world = await startWorld({ config: { timing: { sweep: '200ms' } } })
  const first = world.tracker.createIssue({ summary: 'Mail server', assignee: 'lee' })
  const issue = world.issue({ points: [CHANNEL] })
  world.tracker.link(issue.state, 'depends on', first)
  world.tracker.react(await issue.posted('question'), 'olga', 'two')
  await issue.posted('blocked')
  await world.serve({ timing: { sweep: 'off' } })
  world.tracker.edit(first, { resolved: true })
  expect((await issue.posted('ready')).text).toContain(CHANNEL.options[1])
})

/** From the service's next start. */
async function moveToPostgres(world) {
  const postgres = await startPostgres()
  onTestFinished(async () => {
    await world.stop(0)
    await postgres.close()
  })
  world.env.DATABASE_URL = postgres.url
}

describe.each([['SQLite'], ...(hasPostgres ? [['PostgreSQL']] : [])])('on %s', (kind) => {
  test('after the data is lost, open questions and decisions are found again, also from another language', async () => {
    const world = await startWorld()
    const [decided, waiting] = [
      world.issue({ summary: 'Напоминания', description: 'Нужны.', points: [{ ...CHANNEL, quote: null }] }),
      world.issue({ points: [DELAY] }),
    ]
    decided.reply = (call) => ({ ...decided.judgement(call), keywords: ['dunning', 'channel'] })
    await Promise.all([decided.ping(), waiting.ping()])
    await Promise.all([decided.posted('question'), waiting.posted('question')])
    decided.say('olga', '2')
    await decided.becomes('ready')
    decided.edit({ resolved: true })
    await decided.becomes('ignored')
    await world.stop()

    if (kind === 'PostgreSQL') await moveToPostgres(world)
    const backlog = world.issue({ points: [DELAY] })
    waiting.answer(DELAY, 'ann', 'a week')
    await world.serve({ dataDir: `${world.folder}/new` })
    await waiting.posted('ready')
    const { decisions } = world.service.store
    await until(async () => (await decisions.latest({ limit: 9 })).length === 2)
    for (let at = 0; at < 30; at++) {
      const filler = {
        number: 1,
        issueKey: `DEMO-${100 + at}`,
        project: 'DEMO',
        summary: 'Fonts',
        question: 'Which?',
        text: `Size ${at}`,
      }
      await decisions.replace(`9-${at}`, [{ ...filler, decidedBy: 'lee', decidedAt: Date.now(), keywords: [] }])
    }

    const later = world.issue({ summary: 'Second dunning letter', description: 'Send one more.' })
    later.reply = () => ({ ...CLEAR, recalled: [`${decided.id}#1`, 'DEMO-100'] })
    await later.ping()
    expect(readMarker((await later.posted('ready')).text).recalled).toMatchObject([
      { issue: decided.id, text: CHANNEL.options[1], by: 'olga' },
    ])
    expect(backlog.calls).toEqual([])
  })

  test('a duplicate in other words or another language is shown the original, while that is older, open and public', async () => {
    const world = await startWorld()
    if (kind === 'PostgreSQL') await moveToPostgres(world)
    await world.stop()
    await world.serve()
    const russian = { summary: 'Поиск по заметкам', description: 'Не работает.' }
    const [original, resolved, restricted] = [world.issue(russian), world.issue(russian), world.issue(russian)]
    for (const issue of [original, resolved, restricted]) {
      issue.reply = () => ({ ...CLEAR, keywords: ['search, notes, memo', 'búsqueda, notas'] })
      await issue.ping()
      await issue.becomes('ready')
    }
    // The service hears of neither change.
    world.tracker.edit(resolved.state, { resolved: true })
    world.tracker.edit(restricted.state, { restricted: true })

    const copy = world.issue({ summary: 'La búsqueda ignora las notas', description: 'Falla.' })
    const hold = { reason: 'duplicate', text: 'It asks for the same.', issue: original.id, evidence: null, parts: [] }
    copy.reply = () => ({ ...CLEAR, hold })
    const other = world.issue({ summary: 'Imprimir notas', description: 'Hace falta.' })
    await Promise.all([copy.ping(), other.ping()])
    expect(readMarker((await copy.posted('blocked')).text).reason).toBe('duplicate')
    expect(copy.calls[0].text.match(/similar and older: \S+\d/g)).toEqual([`similar and older: ${original.id}`])
    expect(copy.calls[0].text).not.toContain(restricted.id)
    await other.becomes('ready')
    expect(other.calls[0].text).not.toContain(russian.summary)

    // This one shares no word with the original's keywords, but gets much the same ones.
    const reworded = world.issue({ summary: 'Lookup misses annotations', description: 'Broken.' })
    const keywords = ['search, memo, lookup', 'búsqueda, notas']
    reworded.reply = ({ text }) => ({ ...CLEAR, keywords, hold: text.includes(russian.summary) ? hold : null })
    await reworded.ping()
    await reworded.becomes('blocked')
    reworded.say('ann', 'Really?')
    await until(() => reworded.calls.length === 3)
    await reworded.becomes('blocked')
    expect(reworded.calls.map(({ text }) => text.includes(russian.summary))).toEqual([false, true, true])
    expect(reworded.comments('ready')).toEqual([])
  })
})

const OLD = { assignee: 'pedro', created: Date.now() - 400 * 86_400_000 }
const ALL = { projects: { DEMO: { triage: 'all' } } }

test('bulk puts `perPerson` questions to one person, and the next when one is answered', async () => {
  const world = await startWorld({ config: { ...ALL, concurrency: 2, questions: { perPerson: 2 } } })
  const bulk = Array.from({ length: 4 }, () => world.issue({ ...OLD, points: [CHANNEL] }))
  const spokenTo = () => bulk.filter((issue) => issue.comments().length > 0)
  await Promise.all(bulk.map((issue) => issue.ping()))
  await until(() => world.model.calls.length === 4)
  await world.quiet()
  const statuses = await Promise.all(bulk.map((issue) => issue.status()))
  expect(statuses.filter(({ status, reason }) => status === 'queued' && reason.includes('olga'))).toHaveLength(2)
  spokenTo()[0].say('olga', '1')
  await until(() => spokenTo().length === 3)
  await world.quiet()
  expect([spokenTo().length, world.model.calls.length]).toEqual([3, 5])
})

test('bulk spends half of the budget and then waits in silence, and a spent budget makes no storm of retries', async () => {
  const world = await startWorld({
    config: { ...ALL, budget: { dailyUsd: 1 }, model: { price: { input: 1, output: 0 } } },
  })
  const costly = () => ({
    raw: { content: JSON.stringify(CLEAR), usage: { prompt_tokens: 250_000, completion_tokens: 1 } },
  })
  async function send(fields) {
    const issue = Object.assign(world.issue(fields), { reply: costly })
    await issue.ping()
    await world.quiet()
    return issue
  }
  const issues = []
  for (const fields of [OLD, OLD, OLD, {}, {}, {}]) issues.push(await send(fields))
  const statuses = await Promise.all(issues.map(async (issue) => (await issue.status()).status))
  expect([statuses, issues[2].state.tags, world.alerts.length]).toEqual([
    ['ready', 'ready', 'queued', 'ready', 'ready', 'failed'],
    [],
    1,
  ])
  const { failure } = await world.service.store.issues.get(issues[5].state.id)
  expect(Math.abs(failure.retryAt - new Date().setUTCHours(24, 0, 0, 0))).toBeLessThan(10_000)
})

test('a renamed bot does not answer itself, and a programming error is not blamed on the database', async () => {
  const world = await startWorld()
  const issue = world.issue({ points: [CHANNEL] })
  await issue.ping()
  await issue.becomes('waiting')
  world.tracker.renameUser('triage-bot', 'helper')
  issue.say('olga', '1')
  await issue.becomes('ready')
  expect([issue.calls.length, issue.comments().length]).toEqual([2, 2])

  world.service.store.decisions.latest = () => Promise.reject(new TypeError('x is not a function'))
  issue.say('ann', 'One more thing.')
  await until(async () => (await issue.status()).reason.startsWith('A fault in issue-triage itself: x is not'))
})

test('a corrected decision takes no question from other issues, and a ready that recalled it is judged again', async () => {
  const world = await startWorld()
  async function decided(reply) {
    const issue = world.issue({ points: [CHANNEL] })
    await issue.ping()
    await issue.posted('question')
    issue.say('olga', reply)
    await issue.becomes('ready')
    return issue
  }
  const [first, second] = [await decided('1'), await decided('2')]
  const later = Object.assign(world.issue(), { reply: () => ({ ...CLEAR, recalled: [first.id] }) })
  await later.ping()
  const ready = await later.posted('ready')
  const before = second.comments().map(({ text }) => text)
  first.answer(CHANNEL, 'olga', 'лучше на телефон')
  await until(() => ready.text.includes(CHANNEL.options[1]))
  await world.quiet()
  expect([second.comments().map(({ text }) => text), later.comments()]).toEqual([before, [ready]])

  world.tracker.fault = ({ path }) => path.includes(first.id) && { status: 500 }
  second.say('ann', 'One more thing.')
  await until(() => second.calls.length === 3)
  await second.becomes('ready')
})
