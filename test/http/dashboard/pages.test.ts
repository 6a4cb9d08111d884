import ms from 'ms'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { seedSampleHistory } from '../../../src/demo/sandbox/sample-history.ts'
import { newRecord } from '../../../src/store/issues.ts'
import { CHANNEL, DELAY, FEES, REGULARS } from '../../support/points.ts'
import { hasPostgres, startPostgres } from '../../support/postgres.ts'
import { ADMIN_TOKEN, startWorld, WEBHOOK_TOKEN } from '../../support/world.ts'

const NOW = Date.parse('2027-03-10T15:00:00Z')
const ago = (time) => NOW - ms(time)

/** The words of a page, without its markup. */
async function read(world, query = '') {
  const html = await (await world.request(`/${query}`)).text()
  return html
    .replace(/<style>.*<\/style>|<svg.*?<\/svg>/gs, '')
    .replace(/<\/?bdi[^>]*>/g, '')
    .replace(/<[^>]+>/g, ' ')
    .replace(/\s+/g, ' ')
}

/** Writes rows for DEMO-`number`, to a clock that stands at NOW. */
async function addIssue({ service: { store } }, number, fields, ...questions) {
  const id = `7-${number}`
  const known = { known: 1, key: `DEMO-${number}`, summary: `Issue ${number}`, startedAt: ago('1d'), since: ago('1h') }
  await store.issues.save({ ...newRecord(id), ...known, ...fields })
  await store.issues.addAlias(known.key, id)
  for (const [index, question] of questions.entries()) {
    const row = { issueId: id, number: index + 1, addressee: 'ann', text: 'Which?', state: 'open', askedAt: ago('1d') }
    await store.db
      .insertInto('question')
      .values({ ...row, ...question })
      .execute()
  }
}

const decided = (recommended, chosen, answeredAt = ago('23h')) => ({
  state: 'decided',
  recommended,
  chosen,
  answeredAt,
})

let postgres = null
beforeAll(async () => {
  if (hasPostgres) postgres = await startPostgres()
})
afterAll(() => postgres?.close())

describe.each(['SQLite', ...(hasPostgres ? ['PostgreSQL'] : [])])('on %s', (database) => {
  const start = async (config = {}) =>
    startWorld({ config, env: database === 'SQLite' ? {} : { DATABASE_URL: await postgres.freshDatabase() } })

  async function startAtNow() {
    const world = await start()
    vi.useFakeTimers({ toFake: ['Date'], now: NOW })
    onTestFinished(() => vi.useRealTimers())
    return world
  }

  test('follows a conversation from its question to its cost', async () => {
    const world = await start()
    expect(await read(world)).toContain('No issues yet')
    const issue = world.issue({ points: [CHANNEL, { ...DELAY, risk: 0 }, { ...REGULARS, independent: false }] })
    await issue.ping()
    await issue.becomes('waiting')
    const waiting = await read(world)
    expect(waiting).toContain('1 question needs a person')
    expect(waiting).toMatch(new RegExp(`olga 1 question up to .* ${issue.id} .*${CHANNEL.question}`))
    const why = await read(world, `?issue=${issue.id.toLowerCase()}`)
    expect(why).toContain(`Below the threshold ${DELAY.question} risk 0`)
    expect(why).toContain(`Worth asking, and held back ${REGULARS.question} risk 60`)

    issue.points = []
    issue.say('olga', '2')
    await issue.becomes('ready')
    await world.quiet()
    const ready = await read(world)
    expect(ready).toContain('Nothing needs a person')
    expect(ready).toContain('100% went against the recommendation 1 of 1 answer.')
    const page = await read(world, `?issue=${issue.state.id}`)
    expect(page).toContain(`${CHANNEL.options[0]} recommended ${CHANNEL.options[1]} chosen Decided by olga`)
    expect(page).toContain('Model calls 2')
    expect(page).toMatch(/Cause Webhook Time \d.* Calls 1 Cost \$0\.000\d+ Tokens in [1-9].* create ready/)
  })

  test('counts only what needs a person, the longest wait first', async () => {
    const world = await startAtNow()
    await addIssue(world, 1, { status: 'waiting' }, {}, { state: 'queued' }, { addressee: 'olga', askedAt: ago('9d') })
    await addIssue(world, 2, { status: 'paused' }, { addressee: 'pedro' })
    await addIssue(world, 3, { status: 'ignored' }, { addressee: 'pedro' })
    await addIssue(world, 4, { status: 'blocked', reason: 'No Swift.' })
    await addIssue(world, 5, { status: 'failed', reason: 'YouTrack is down.', known: 0, startedAt: null })
    const page = await read(world)
    expect(page).toContain('2 questions and 2 issues need a person')
    expect(page).toMatch(/olga 1 question up to 9 d .* overdue 9 d YouTrack ann 1 question .*Which\? 24 h YouTrack/)
    expect(page).not.toContain('pedro')
    expect(page).toContain('Blocked DEMO-4 Issue 4 No Swift. blocked 1 h')
    expect(page).toContain('Failed DEMO-5 Issue 5 YouTrack is down. failed 1 h')
    expect(page).toContain('9 Mar – – 1 1 – 2 10 Mar – – – – 1 –')
  })

  test('works out the worth of asking, the medians and the spend', async () => {
    const world = await startAtNow()
    const answers = [decided(1, 1), decided(1, 1), decided(1, 2), decided(2, null), decided(null, 1, ago('1h'))]
    const closed = ['deleted', 'overruled', 'moot', 'replaced', 'queued'].map((state) => ({ state }))
    await addIssue(world, 1, { status: 'ready', readyAt: ago('20h') }, ...answers, ...closed)
    // Resolved since, which makes it ignored.
    await addIssue(world, 2, { status: 'ignored', readyAt: ago('1d') + 3000 })
    const old = { ...decided(1, 2, ago('39d')), askedAt: ago('40d') }
    await addIssue(world, 3, { status: 'ready', startedAt: ago('40d'), readyAt: ago('39d') }, old)
    const spend = Object.entries({ '2027-03-10': 4, '2027-02-09': 1, '2027-02-08': 0.25 })
    await world.service.store.db
      .insertInto('spend')
      .values(spend.map(([day, usd]) => ({ day, usd })))
      .execute()

    const page = await read(world)
    expect(page).toContain('50% went against the recommendation 2 of 4 answers.')
    expect(page).toContain('20% were noise 2 of 10 questions')
    expect(page).toContain('$2.50 per wrong guess caught')
    expect(page).toContain('2 of 2 issues got to ready, 1 without a question.')
    expect(page).toContain('A median of 1 h, over 5 answers.')
    expect(page).toContain('Day answered Median 9 Mar 1 h 10 Mar 23 h')
    expect(page).toContain('A median of 4 h for 1 issue with questions. Those without took 3 s.')
    expect(page).toContain('Spent today $4.00 Of $5.00')
    expect(page).toContain('$5.00 in all. The highest day used 80% of the budget. Budget: $5.00 a day As a table')
    expect(await read(world, '?days=90')).toContain('60% went against the recommendation 3 of 5 answers.')
  })

  test('caps long lists, and shows each row on exactly one page', async () => {
    const world = await startAtNow()
    for (let number = 1; number <= 60; number++) {
      await addIssue(world, number, { status: 'blocked' }, { addressee: number > 53 ? `p${number}` : 'ann' })
    }
    const page = await read(world)
    for (const more of ['51 more for ann', '2 more for 2 other people', '57 more blocked', '54 more taken up']) {
      expect(page).toContain(more)
    }
    const totals = { blocked: 60, issues: 60, questions: 60, 'questions&to=ann': 53 }
    for (const [list, total] of Object.entries(totals)) {
      const [first, last] = [await read(world, `?list=${list}`), await read(world, `?list=${list}&page=99`)]
      const keys = `${first}${last}`.match(/DEMO-\d+/g)
      expect([keys.length, new Set(keys).size]).toEqual([total, total])
      expect(last).toContain(`51–${total} of ${total} Previous`)
    }
    expect(await read(world, '?list=questions&to=%00')).toContain('There are none.')
  })

  test('the sample history is marked as such, adds up, and is seeded once', async () => {
    const world = await startAtNow()
    const { store } = world.service
    await seedSampleHistory(store, { issues: 60 })
    const page = await read(world)
    await seedSampleHistory(store, { issues: 60 })
    expect(await read(world)).toBe(page)
    expect(page).toContain('3 blocked, 1 failed')
    const [runs, spend, issues] = await Promise.all(
      ['run', 'spend', 'issue'].map((table) => store.db.selectFrom(table).selectAll().execute()),
    )
    const total = (rows) => rows.reduce((sum, { usd }) => sum + usd, 0)
    expect(total(spend)).toBeCloseTo(total(runs), 10)
    expect(runs.filter(({ at }) => at > NOW)).toEqual([])
    expect(issues.filter(({ key }) => key.startsWith('SAMPLE-'))).toHaveLength(60)
  })
})

test('needs ADMIN_TOKEN, and does not exist without one', async () => {
  const world = await startWorld()
  for (const path of ['/', '/?issue=DEMO-1', '/?list=questions']) {
    for (const token of [null, WEBHOOK_TOKEN]) expect((await world.request(path, { token })).status).toBe(401)
  }
  expect((await world.request('/')).headers.get('cache-control')).toBe('no-store')
  const closed = await startWorld({ env: { ADMIN_TOKEN: undefined } })
  expect((await closed.request('/')).status).toBe(404)
})

test('says what is wrong with an address', async () => {
  const world = await startWorld()
  const faults = {
    'issue=demo-9': [404, 'has not looked at <strong>DEMO-9'],
    'issue=what%00': [404, 'is not an issue id'],
    'days=12': [400, 'days must be one of 7, 30, 90'],
    'list=issues&page=0': [400, 'page must be a whole number from 1'],
    'list=issues&page=two': [400, 'page must be a whole number from 1'],
  }
  for (const [query, [status, words]] of Object.entries(faults)) {
    const reply = await world.request(`/?${query}`)
    expect([reply.status, await reply.text()]).toEqual([status, expect.stringContaining(words)])
  }
})

test('pages the runs of an issue, with what each could not read', async () => {
  const world = await startWorld()
  await addIssue(world, 1, { status: 'ready', summary: `Rotate ${ADMIN_TOKEN}` })
  const figures = { ms: 1500, calls: 1, inputTokens: 900, cachedTokens: 0, outputTokens: 100, usd: 0.01 }
  for (let at = 0; at < 51; at++) {
    const belowThreshold = [{ question: FEES.question, risk: 9 }]
    const notes = { writes: [], unread: [`film-${at}.mp4`], leftOut: at, belowThreshold }
    await world.service.store.runs.add({
      ...figures,
      issueId: '7-1',
      at: Date.now() + at * 1000,
      cause: 'sweep',
      outcome: 'ready',
      reason: '',
      notes,
    })
  }
  const page = await read(world, '?issue=DEMO-1&page=2')
  expect(page).toContain('DEMO-1 Rotate [secret]')
  expect(page).toContain('Model calls 51 Tokens 51,000 Cost $0.51')
  expect(page).toContain(`Tokens out 100 Below the threshold ${FEES.question} risk 9 Unread film-0.mp4 51–51 of 51`)
})
