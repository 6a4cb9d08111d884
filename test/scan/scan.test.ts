import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { requireWellFormed } from '../../src/scan/find.ts'
import { renderPage } from '../../src/scan/page.ts'
import { failedRow } from '../../src/scan/row.ts'
import { renderTable } from '../../src/scan/table.ts'
import { createFixtures, filesHolding } from '../code/support.ts'
import { runInProcess } from '../setup/in-process.ts'
import { CHANNEL, CLEAR, DELAY, FEES } from '../support/points.ts'
import { startWorld } from '../support/world.ts'

const { folder, makeRepository } = createFixtures()
const QUERY = 'project: DEMO sort by: created asc'

/** `notes` is what went to standard error, less the progress bar. */
async function scan(world, ...args) {
  const config = join(world.folder, 'scan.yaml')
  writeFileSync(config, JSON.stringify(world.config))
  const notes = []
  const spies = [
    vi.spyOn(console, 'error').mockImplementation((line) => notes.push(line)),
    vi.spyOn(process.stderr, 'write').mockReturnValue(true),
  ]
  try {
    const { exitCode, all } = await runInProcess(['scan', '--config', config, '--query', QUERY, ...args], world.env)
    return { exitCode, all, notes: notes.join('\n'), ...(all.startsWith('{') && JSON.parse(all)) }
  } finally {
    for (const spy of spies) spy.mockRestore()
  }
}

const writesOf = (world) => world.tracker.requests.filter(({ method }) => method !== 'GET')
const groupsOf = ({ issues }) => issues.map(({ group }) => group)

test('a backlog is sorted into groups, and what the service would not read is not read', async () => {
  const code = 'export const remindCustomers = (unpaid) => unpaid.map(sendReminderByPigeon)'
  const { dir } = makeRepository({ 'src/remind.js': code })
  const projects = { DEMO: { repository: { url: dir }, when: { Type: ['Epic'] } }, OLD: { triage: 'off' } }
  const world = await startWorld({ start: false, config: { projects } })
  world.tracker.project('HELP', { helpdesk: true })
  const held = (hold, files = []) =>
    Object.assign(world.issue(), { reply: () => ({ ...CLEAR, files, hold: { text: 'Here is why.', ...hold } }) })

  const clear = world.issue({ assignee: null })
  const vague = world.issue({ assignee: 'ann', points: [DELAY, { ...CHANNEL, risk: 80 }] })
  held({ reason: 'done' }, ['src/remind.js'])
  held({ reason: 'duplicate', issue: clear.id })
  held({ reason: 'too-large', parts: ['Send the mail', 'Soften the tone'] })
  const guests = world.issue({ reporter: 'guest', assignee: null })
  const agents = world.issue({ restricted: true, summary: 'Lawsuit', points: [FEES] })
  const skipped = [
    world.issue({ restricted: true, assignee: 'ann', summary: 'Lawsuit' }),
    world.issue({ project: 'HELP', summary: 'Lawsuit' }),
    world.issue({ project: 'OLD' }),
    world.issue({ resolved: true }),
  ]
  const page = join(world.folder, 'report.html')
  const result = await scan(world, '--query', 'sort by: created asc', '--json', '--html', page)

  expect(result.issues).toMatchObject([
    { status: 'ready', group: 'ready', risk: 0, question: null, goal: CLEAR.goal },
    { status: 'waiting', risk: 80, question: CHANNEL.question, questions: [{ risk: 80 }, { risk: 60 }] },
    { status: 'blocked', group: 'done', files: ['src/remind.js'] },
    { status: 'blocked', group: 'duplicate', related: [clear.id] },
    { status: 'blocked', group: 'held', parts: ['Send the mail', 'Soften the tone'] },
    { status: 'ready' },
    { issueId: agents.id, status: 'waiting', title: null, question: null },
    ...skipped.map(({ id }) => ({ issueId: id, status: 'ignored', title: null })),
  ])
  expect(result.exitCode).toBe(0)
  expect(result.notes).toMatch(
    /^Judging 7 issues of DEMO with gpt-6-luna will cost about \$0\.0\d+, and at most \$5\.00/,
  )
  expect(vague.calls[0].text).toContain(code)
  expect(guests.calls[0].text).not.toContain('remind.js')
  expect(skipped.flatMap(({ calls }) => calls)).toEqual([])
  expect(writesOf(world)).toEqual([])
  expect(readdirSync(world.config.dataDir)).not.toContain('app.db')

  const html = readFileSync(page, 'utf8')
  expect(html).toContain('An agent could take 2 of 7 issues today')
  expect(html).toContain(DELAY.options[1])
  const table = (await scan(world, '--query', 'sort by: created asc')).all
  expect(table).toContain(`Ask olga: ${CHANNEL.question} (and 1 more)`)
  expect(table).toContain(`${skipped[3].id}: It is resolved.`)
  for (const output of [result.all, html, table]) expect(output).not.toMatch(/Lawsuit|recargo/)
})

test('the cap stops a scan, and the next one pays only for what is new or changed', async () => {
  const world = await startWorld({ start: false, config: { concurrency: 1 } })
  const issues = ['Apples', 'Pears', 'Plums'].map((summary) => world.issue({ summary, description: 'Sort them.' }))
  issues[0].reply = () => ({ ...CLEAR, goal: `Log in with ${world.env.YOUTRACK_TOKEN}.` })
  const callCounts = () => issues.map(({ calls }) => calls.length)

  const capped = await scan(world, '--json', '--max-usd', '0')
  expect(capped).toMatchObject({
    exitCode: 1,
    usd: 0,
    issues: Array(3).fill({ reason: expect.stringMatching(/--max-usd/) }),
  })
  expect(await scan(world, '--json', '--limit', '2')).toMatchObject({ exitCode: 0, hasMore: true })
  expect(callCounts()).toEqual([1, 1, 0])
  const whole = await scan(world, '--json')
  expect(callCounts()).toEqual([1, 1, 1])
  expect(await scan(world, '--json', '--max-usd', '0')).toMatchObject({ exitCode: 0, usd: 0, issues: whole.issues })

  const cache = join(world.config.dataDir, 'scan-cache')
  expect(filesHolding(cache, world.env.YOUTRACK_TOKEN)).toEqual([])
  issues[2].say('ann', 'By weight, please.')
  await scan(world)
  expect(callCounts()).toEqual([1, 1, 2])
  await scan(world, '--fresh')
  expect(callCounts()).toEqual([2, 2, 3])

  for (const file of readdirSync(cache)) writeFileSync(join(cache, file), '{"half')
  issues[0].edit({ restricted: true, assignee: 'ann' })
  expect(await scan(world, '--json', '--limit', '2')).toMatchObject({ exitCode: 0, hasMore: false })
  expect([callCounts(), readdirSync(cache).length]).toEqual([[2, 3, 4], 2])
})

test('a failing issue holds up no other, and its reply is not kept', async () => {
  const world = await startWorld({ start: false })
  const [unusable, forbidden] = [world.issue(), world.issue(), world.issue()]
  unusable.reply = () => ({ ...CLEAR, goal: null })
  world.tracker.fault = ({ path }) => (path.endsWith(forbidden.state.id) ? { status: 403, body: {} } : undefined)
  const first = await scan(world, '--json')
  expect([first.exitCode, groupsOf(first)]).toEqual([1, ['failed', 'failed', 'ready']])
  expect(first.issues[1].reason).toContain('403')

  unusable.reply = () => CLEAR
  world.tracker.fault = undefined
  expect(groupsOf(await scan(world, '--json'))).toEqual(['ready', 'ready', 'ready'])
})

test('calls keep to `concurrency`, and a refused key ends the scan early', async () => {
  const world = await startWorld({ start: false, config: { concurrency: 2 } })
  let [running, most] = [0, 0]
  for (let count = 0; count < 12; count++) {
    world.issue().reply = async () => {
      most = Math.max(most, ++running)
      await sleep(50)
      running--
      return CLEAR
    }
  }
  await scan(world, '--limit', '6')
  expect(most).toBe(2)

  world.env.OPENAI_API_KEY = 'sk-a-key-that-was-revoked'
  const refused = await scan(world, '--json', '--fresh')
  expect([refused.exitCode, refused.issues.at(-1).reason]).toEqual([1, expect.stringMatching(/^Not tried/)])
})

test('a scan sees conversations and decisions while the service runs', async () => {
  const world = await startWorld()
  const [settled, asked, paused] = [DELAY, FEES, CHANNEL].map((point) => world.issue({ points: [point] }))
  await Promise.all([settled, asked, paused].map((issue) => issue.ping().then(() => issue.posted('question'))))
  settled.answer(DELAY, 'ann', 'Give them a week.')
  paused.say('lee', '@triage-bot stop')
  await Promise.all([settled.becomes('ready'), paused.becomes('paused')])
  await world.quiet()
  // It shares no word with the others, so only the database can lead to their decisions.
  const unrelated = world.issue({ summary: 'Logo', description: 'Bigger.', assignee: null })
  const [written, called] = [writesOf(world).length, settled.calls.length]

  expect((await scan(world, '--json')).issues).toMatchObject([
    { status: 'ready' },
    { status: 'waiting', question: FEES.question, risk: null, questions: [{ isPosted: true }] },
    { status: 'paused', group: 'held' },
    { status: 'ready' },
  ])
  expect(unrelated.calls[0].text).toContain(DELAY.options[1])
  expect([writesOf(world).length, settled.calls.length]).toEqual([written, called])
})

test('a mistake is named before any money is spent', async () => {
  const world = await startWorld({ start: false })
  world.issue()
  const mistakes = [
    [['--query', 'project: DEMO (((('], 'unmatched ('],
    [['--query', ' '], '--query is empty'],
    [['--query', 'project: NOPE'], 'YouTrack refused --query'],
    [['--html', join(world.folder, 'missing', 'report.html')], 'Cannot write the report'],
  ]
  for (const [args, message] of mistakes) {
    expect(await scan(world, ...args)).toMatchObject({ exitCode: 2, all: expect.stringContaining(message) })
  }
  for (const option of ['--limit=0', '--limit=1.5', '--max-usd=-1', '--max-usd=five']) {
    await expect(scan(world, option)).rejects.toThrow(/is invalid/)
  }
  const none = await scan(world, '--query', 'projcet: DEMO', '--json')
  expect(none).toMatchObject({ exitCode: 0, issues: [], notes: expect.stringContaining('misspelt') })
  expect(world.model.calls).toEqual([])
  expect(() => requireWellFormed('(tag: {a (b} or "c )") and (#Unresolved)')).not.toThrow()
})

test('a damaged database and a missing repository cost a warning each, and the database is left as it is', async () => {
  const world = await startWorld({ start: false, config: { projects: { DEMO: { repository: { url: folder() } } } } })
  const file = join(world.config.dataDir, 'app.db')
  const damage = 'no database '.repeat(100)
  mkdirSync(world.config.dataDir)
  writeFileSync(file, damage)
  world.issue()
  world.issue()
  const { exitCode, notes } = await scan(world)
  expect([exitCode, notes.match(/without the earlier decisions/g).length]).toEqual([0, 1])
  expect(notes).toContain('A repository could not be read for 2 issues.')
  expect(readFileSync(file, 'utf8')).toBe(damage)
})

test("people's text stays text in the table and on the page", () => {
  const pieces = [
    '<img src=x>',
    '</style>',
    '"',
    "'",
    '{{style}}',
    '\u001b[2J',
    '\u009b',
    '\u202e',
    '\n',
    '\r',
    'ü',
    'a',
  ]
  const text = fc.array(fc.constantFrom(...pieces)).map((some) => `x${some.join('')}`)
  function render(words) {
    const question = { question: words, options: [words], quote: words, today: words, addressee: words, risk: 1 }
    const texts = { title: words, goal: words, files: [words], parts: [words], unread: [words], related: [words] }
    const failed = failedRow({ key: 'DEMO-1' }, words)
    const judged = { ...failed, ...texts, questions: [question], assumptions: [{ question: words, text: words }] }
    const rows = [failed, ...['ready', 'question', 'held'].map((group) => ({ ...judged, group }))]
    const facts = {
      query: words,
      trackerUrl: 'https://tracker.example.com',
      modelName: words,
      usd: 0,
      date: new Date(0),
    }
    return { table: renderTable(rows), page: renderPage(rows, facts) }
  }
  const shapeOf = ({ table, page }) => [table.split('\n').length, page.replace(/[^<>"]/g, '')]
  const usual = shapeOf(render('x'))
  fc.assert(
    fc.property(text, (words) => {
      const rendered = render(words)
      expect(shapeOf(rendered)).toEqual(usual)
      expect(rendered.table.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u)
    }),
    { seed: 15, numRuns: 40 },
  )
})
