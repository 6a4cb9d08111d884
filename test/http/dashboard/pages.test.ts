import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { seedSampleHistory } from '../../../src/demo/sandbox/sample-history.ts'
import { NOTHING_SAVED, SavedState } from '../../../src/triage/index.ts'
import { CHANNEL, CLEAR, DELAY, FEES, REGULARS } from '../../support/points.ts'
import { hasPostgres, startPostgres } from '../../support/postgres.ts'
import { ADMIN_TOKEN, startWorld, WEBHOOK_TOKEN } from '../../support/world.ts'
import { addDecision, addIssue, ago, decided } from './rows.ts'

const NOW = Date.parse('2027-03-10T15:00:00Z')

/** The words of a page, without its markup. */
async function read(world, query = '') {
  const html = await (await world.request(`/${query}`)).text()
  return html
    .replace(/<style>.*<\/style>|<svg.*?<\/svg>/gs, '')
    .replace(/<\/?bdi[^>]*>/g, '')
    .replace(/<[^>]+>/g, ' ')
    .replace(/\s+/g, ' ')
}

/** Where the page's Next or Previous link leads. */
async function linkOn(world, query, rel) {
  const html = await (await world.request(`/${query}`)).text()
  const href = new RegExp(`href="([^"]+)" rel="${rel}"`).exec(html)[1]
  return href.replaceAll('&#x3D;', '=').replaceAll('&amp;', '&')
}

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
    expect(why).toContain(`Not asked yet ${REGULARS.question} risk 60`)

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
    expect(await read(world, '?list=decisions&search=olga')).toContain(`${CHANNEL.question} ${CHANNEL.options[1]} olga`)
    expect(page).toMatch(/Cause Webhook Time \d.* Calls 1 Cost \$0\.000\d+ Tokens in [1-9].* Said that it is ready/)
  })

  test('counts only what needs a person, the longest wait first', async () => {
    const world = await startAtNow()
    const overdue = { addressee: 'olga', askedAt: ago('9d'), remindAt: ago('5d'), escalated: 1 }
    await addIssue(world, 1, { status: 'waiting' }, {}, { state: 'queued' }, overdue)
    await addIssue(world, 2, { status: 'paused' }, { addressee: 'pedro' })
    await addIssue(world, 3, { status: 'ignored' }, { addressee: 'pedro' })
    await addIssue(world, 4, { status: 'blocked', reason: 'No Swift.' })
    await addIssue(world, 5, { status: 'failed', reason: 'YouTrack is down.', known: 0, startedAt: null })
    const page = await read(world)
    expect(page).toContain('2 questions and 2 issues need a person')
    expect(page).toMatch(
      /olga 1 question, 1 overdue up to 9 d .* overdue lead told 9 d YouTrack ann 1 question .*Which\? 24 h YouTrack/,
    )
    expect(page).not.toContain('pedro')
    expect(page).toMatch(/Blocked DEMO-4 Issue 4 No Swift\. What to do: The bot’s comment [^.]+\. blocked 1 h/)
    expect(page).toMatch(/Failed DEMO-5 \(not yet read from YouTrack\) YouTrack is down\. .* failed 1 h/)
    expect(page).toContain('9 Mar – – – 1 1 – 2 10 Mar – – – – – 1 –')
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
    expect(page).toContain('40% went against the recommendation 2 of 5 answers.')
    expect(page).toContain('20% were noise 2 of 10 questions')
    expect(page).toContain('$2.50 per wrong guess caught')
    expect(page).toContain('2 of 2 issues got to ready, 1 without a question.')
    expect(page).toContain('A median of 1 h, over 5 answers.')
    expect(page).toContain('Day answered Median 9 Mar 1 h 10 Mar 23 h')
    expect(page).toContain('A median of 4 h for 1 issue with questions. Those without took 3 s.')
    expect(page).toContain('Spent today $4.00 Of $5.00')
    expect(page).toContain('$5.00 in all. The highest day used 80% of the budget. Budget: $5.00 a day As a table')
    expect(await read(world, '?days=90')).toContain('50% went against the recommendation 3 of 6 answers.')
  })

  test('caps long lists, and shows each row on exactly one page', async () => {
    const world = await startAtNow()
    for (let number = 1; number <= 60; number++) {
      await addIssue(world, number, { status: 'blocked' }, { addressee: number > 53 ? `p${number}` : 'ann' })
      await addDecision(world, `DEMO-${number}`, number === 7 ? 'Round the VAT.' : 'Send a letter.')
    }
    const page = await read(world)
    for (const more of [
      '51 more for ann',
      'All open questions: 60 for 8 people',
      '57 more blocked',
      '54 more taken up',
    ]) {
      expect(page).toContain(more)
    }
    const totals = { blocked: 60, issues: 60, 'decisions&project=demo': 60, questions: 60, 'questions&to=@Ann': 53 }
    for (const [list, total] of Object.entries(totals)) {
      const next = await linkOn(world, `?list=${list}`, 'next')
      const [first, last] = [await read(world, `?list=${list}`), await read(world, next)]
      expect(await read(world, await linkOn(world, next, 'prev'))).toBe(first)
      const keys = `${first}${last}`.match(/DEMO-\d+/g)
      expect([keys.length, new Set(keys).size]).toEqual([total, total])
      expect(last).toContain(`51–${total} of ${total} Previous`)
    }
    expect(await read(world, '?list=questions&to=%00')).toContain('There are none.')
    expect(await read(world, '?list=issues&after=0_%00')).toContain('have left the list. First page')
    const searches = {
      'search=+vat%0D%0A': '1 decision found, the best match first. DEMO-7',
      'search=letter': 'The 50 best matches.',
      'search=%25%27%00': 'No decision has any of these words.',
      'search=vat&project=SHOP': 'Nothing has been decided in the project SHOP.',
    }
    for (const [query, words] of Object.entries(searches)) {
      expect(await read(world, `?list=decisions&${query}`)).toContain(words)
    }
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
    'list=issues&after=two': [400, 'after must come from a Next or Previous link'],
    'list=all': [400, 'list must be one of questions, decisions, blocked'],
    'issue=DEMO-1&issue=DEMO-2': [400, 'issue must be given once'],
    [`list=decisions&search=${'x'.repeat(301)}`]: [400, 'search must be at most 300 characters long'],
  }
  for (const [query, [status, words]] of Object.entries(faults)) {
    const reply = await world.request(`/?${query}`)
    expect([reply.status, await reply.text()]).toEqual([status, expect.stringContaining(words)])
  }
})

test('a request that names text/html gets a page, and any other gets JSON', async () => {
  const world = await startWorld()
  const cases = [
    ['/docs', null, 200],
    ['/?days=14', ADMIN_TOKEN, 400],
    ['/%zz', null, 400],
    ['/', 'wrong', 401],
    ['/DEMO-1', null, 404],
    ['/issues/DEMO-1', ADMIN_TOKEN, 404],
  ]
  const types = { 'Text/HTML, */*;q=0.8': 'text/html', '*/*': 'application/json', 'text/*': 'application/json' }
  for (const [path, token, status] of cases) {
    for (const [accept, type] of Object.entries(types)) {
      const reply = await world.request(path, { token, headers: { accept } })
      const got = [path, reply.status, reply.headers.get('content-type')]
      expect(got).toEqual([path, status, `${type}; charset=utf-8`])
      if (status !== 200 && type !== 'text/html') expect(await reply.json()).toHaveProperty('message')
    }
  }
  const [old, moved] = await Promise.all(
    ['/docs', '/docs/json'].map(async (path) => (await world.request(path)).json()),
  )
  expect(old).toEqual(moved)
  expect(moved.paths['/issues/{issueId}'].get.security).toEqual([{ adminToken: [] }])
})

test('each cause of a block or a wait has advice of its own, and an issue’s page lists what was not asked', async () => {
  const world = await startWorld()
  const blocks = [
    'infeasible',
    'noAgent',
    'limit',
    'nobodyToAsk',
    'questionRemoved',
    'done',
    'duplicate',
    'postponed',
    'too-large',
  ]
  const causes = [
    ...[...blocks, 'dependency', null].map((blockedBy) => ({ status: 'blocked', blockedBy })),
    ...['turn', 'budget', 'person'].map((waitsFor) => ({ status: 'queued', waitsFor })),
  ]
  for (const [index, fields] of causes.entries()) await addIssue(world, index + 1, fields)
  const advice = (await read(world, '?list=issues')).match(/What to do: .*? YouTrack/g)
  expect(new Set(advice).size).toBe(causes.length)

  const recalled = [{ issue: 'DEMO-3', number: 1, question: 'By mail?', text: 'By mail.', by: 'olga' }]
  const judgement = { ...CLEAR, basis: null, points: [CHANNEL], recalled, unread: ['film.mp4'], moreUnread: 4 }
  const memory = SavedState.parse({ ...NOTHING_SAVED, judgement, waived: [{ ...DELAY, recommended: null }] })
  await addIssue(world, 20, { status: 'blocked', blockedBy: 'limit', memory })
  const page = await read(world, '?issue=DEMO-20')
  expect(page).toContain(`${CHANNEL.question} risk 60 The issue has had as many questions as questions.max allows.`)
  expect(page).toContain(`declared it ready ${DELAY.question} Left to whoever does the work.`)
  expect(page).toContain('Decided on other issues DEMO-3 By mail? By mail. Unread film.mp4 and 4 more')
})

test('pages the runs of an issue, with what each could not read', async () => {
  const world = await startWorld()
  await addIssue(world, 1, { status: 'ready', summary: `Rotate ${ADMIN_TOKEN}` })
  const figures = { ms: 1500, calls: 1, inputTokens: 900, cachedTokens: 0, outputTokens: 100, usd: 0.01 }
  for (let at = 0; at < 51; at++) {
    const belowThreshold = [{ question: FEES.question, risk: 9 }]
    const notes = {
      writes: ['create question', 'create question', 'edit superseded'],
      unread: [`film-${at}.mp4`],
      leftOut: at,
      belowThreshold,
    }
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
  const page = await read(world, await linkOn(world, '?issue=DEMO-1', 'next'))
  expect(page).toContain('DEMO-1 Rotate [secret]')
  expect(page).toContain('Model calls 51 Tokens 51,000 Cost $0.51')
  expect(page).toContain(
    `Comments Asked 2 questions. Withdrew the earlier verdict. Below the threshold ${FEES.question} risk 9 Unread film-0.mp4 51–51 of 51`,
  )
})
