import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { seedSampleHistory } from '../../../src/demo/sandbox/sample-history.ts'
import { createRepository } from '../../../src/git/repository.ts'
import { CHANNEL, CLEAR, DELAY, FEES, REGULARS } from '../../support/points.ts'
import { startWorld, until, WEBHOOK_TOKEN } from '../../support/world.ts'
import { behindPrefix, follow, hardToSee, overflowOf, useChromium, wordsOf } from './browser.ts'
import { hasChromium } from './chromium.mjs'
import { addDecision, addIssue, ago, decided } from './rows.ts'

const MARKUP = `"><img src=x><script>document.title=1</script>{{title}} &amp; ${'W'.repeat(150)}`

describe.skipIf(!hasChromium)('in Chromium', () => {
  const chromium = useChromium()

  test('each page fits a phone and is legible in light and dark, and loads nothing else', async () => {
    const { service } = await startWorld()
    const { page, complaints } = chromium
    async function check(query) {
      await page.goto(`${service.url}/${query}`)
      expect(await overflowOf(page)).toBe(0)
      for (const [colorScheme, background] of [
        ['light', 'rgb(244, 245, 248)'],
        ['dark', 'rgb(15, 18, 24)'],
      ]) {
        await page.emulateMedia({ colorScheme })
        expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background)
        expect(await page.evaluate(hardToSee)).toEqual([])
      }
    }
    await check('')
    await seedSampleHistory(service.store, { issues: 60 })
    for (const query of ['docs', '?issue=SAMPLE-45', '?list=decisions', '?days=90']) await check(query)
    expect(await page.getByRole('img', { name: /bars by day\. .*\d/ }).count()).toBe(4)
    expect(complaints).toEqual([])
  })

  test('issue text stays text, and the policy allows nothing but the stylesheet', async () => {
    const world = await startWorld()
    const point = { ...DELAY, question: `${DELAY.question} ${MARKUP}`, options: [MARKUP, 'Later'] }
    const issue = world.issue({ summary: MARKUP, points: [point] })
    await issue.ping()
    await issue.becomes('waiting')
    const { page } = chromium
    const typed = encodeURIComponent(MARKUP)
    for (const query of ['', `issue=${issue.id}`, `issue=${typed}`, `list=questions&to=${typed}`]) {
      const reply = await page.goto(`${world.service.url}/?${query}`)
      expect(reply.headers()['content-security-policy']).toMatch(/^default-src 'none'; style-src 'sha256-[^ ]+'; form/)
      expect(await page.locator('main').textContent()).toContain(MARKUP)
      expect(await page.locator('script, img, [style]').count()).toBe(0)
      expect(await overflowOf(page)).toBe(0)
    }
    await page.goto(`${world.service.url}/?list=decisions&search=${typed}&project=${typed}`)
    expect(await page.getByLabel('Words to find').inputValue()).toBe(MARKUP)
    expect(await page.locator('script, img').count()).toBe(0)
  })

  test('works by keyboard behind a path prefix, and keeps the period on the way back', async () => {
    const world = await startWorld()
    await seedSampleHistory(world.service.store, { issues: 60 })
    const home = await behindPrefix(world)
    const { page } = chromium
    async function tabTo(words) {
      const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent)
      for (let presses = 0; presses < 80 && !(await focused()).startsWith(words); presses++) {
        await page.keyboard.press('Tab')
      }
      expect(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle)).toBe('solid')
    }
    const enter = (query) => Promise.all([page.waitForURL(home + query), page.keyboard.press('Enter')])

    await page.goto(home)
    await tabTo('Skip to the content')
    await tabTo('7 days')
    await enter('?days=7#worth')
    await tabTo('Spend against the budget as a table')
    await page.keyboard.press('Enter')
    expect(await page.locator('#spend table').isVisible()).toBe(true)
    await tabTo('54 more')
    await enter('?days=7&list=issues')
    await tabTo('Issue id')
    await page.keyboard.type('sample-7')
    await enter('?days=7&issue=sample-7')
    const youtrack = await page.getByRole('link', { name: 'Open in YouTrack' }).getAttribute('href')
    expect(youtrack).toBe(`${world.tracker.url}/issue/SAMPLE-7`)
    await tabTo('Overview')
    await enter('?days=7')
  })

  test('/docs names each route with its token, and tries one, also behind a path prefix', async () => {
    const world = await startWorld()
    const issue = world.issue()
    const home = await behindPrefix(world)
    const { page, complaints } = chromium
    await page.goto(`${home}/docs`)
    expect(complaints).toEqual([])
    const routesOf = (words) => page.locator('section', { hasText: words }).locator('summary b').allInnerTexts()
    expect(await routesOf('These take WEBHOOK_TOKEN')).toEqual(['POST /triage', 'POST /triage/{issueId}'])
    expect(await routesOf('These take ADMIN_TOKEN')).toEqual(['GET /', 'GET /issues/{issueId}'])
    expect(await routesOf('These take no token')).toEqual(expect.arrayContaining(['GET /readyz', 'GET /docs/json']))

    async function send(route, fields) {
      const form = page.locator('details', { has: page.getByText(route, { exact: true }) })
      await form.evaluate((details) => details.setAttribute('open', ''))
      for (const [label, value] of Object.entries(fields)) await form.getByLabel(label).fill(value)
      await form.getByRole('button', { name: 'Send' }).click()
      return form.locator('output', { hasText: /^\d{3} / }).innerText()
    }
    expect(await send('GET /issues/{issueId}', { ADMIN_TOKEN: 'wrong', issueId: issue.id })).toMatch(/^401 .*\n\{"mess/)
    const accepted = `202 Accepted\n{"issueId":"${issue.id}"}`
    expect(await send('POST /triage', { WEBHOOK_TOKEN })).toBe(accepted)
    expect(await send('POST /triage/{issueId}', { WEBHOOK_TOKEN, issueId: issue.id })).toBe(accepted)
    await issue.becomes('ready')
  })

  test('a wrong address or password gives a page with a way back', async () => {
    const world = await startWorld()
    await addIssue(world, 1, { status: 'ready' })
    const home = await behindPrefix(world)
    const { page } = chromium
    const mistakes = [
      ['?days=14', 400, 'days must be one of 7, 30, 90', 'Go to the overview', 'Nothing needs a person'],
      ['/DEMO-1', 404, 'There is no route GET /DEMO-1.', 'Open DEMO-1', 'DEMO-1 Issue 1'],
      ['/issues/DEMO-2/', 404, 'No webhook has named DEMO-2.', 'Go to the overview', 'Nothing needs a person'],
    ]
    for (const [path, status, words, wayBack, heading] of mistakes) {
      expect((await page.goto(home + path)).status()).toBe(status)
      expect(await wordsOf(page)).toContain(words)
      await follow(page, wayBack)
      expect(await wordsOf(page, 'h1')).toBe(heading)
    }

    const stranger = await chromium.newPage('wrong')
    expect((await stranger.goto(`${home}?days=7`)).status()).toBe(401)
    expect(await wordsOf(stranger)).toMatch(/^The password is missing or wrong Give .* ADMIN_TOKEN as the password/)
    expect(await stranger.getByRole('link', { name: 'Try again' }).evaluate(({ href }) => href)).toBe(`${home}?days=7`)
  })

  test('a lead sees figures that agree, what to do about each stuck issue, and what was overturned', async () => {
    const world = await startWorld()
    const today = { ...decided(1, 2, Date.now()), askedAt: ago('20d') }
    await addIssue(world, 1, { status: 'ready', startedAt: ago('20d'), readyAt: Date.now() }, today, decided(null, 1))
    const overturned = { readyAt: ago('2d'), startedAt: ago('3d'), overturnedAt: ago('1d') }
    await addIssue(world, 2, { status: 'blocked', blockedBy: 'duplicate', reason: 'Same as DEMO-1.', ...overturned })
    await addIssue(world, 3, { status: 'ready', ...overturned, startedAt: ago('9d'), readyAt: ago('8d') })
    await addIssue(world, 4, { status: 'blocked', blockedBy: 'postponed', since: ago('50d'), startedAt: ago('50d') })
    for (const number of [5, 6])
      await addIssue(world, number, { status: 'queued', waitsFor: 'budget', startedAt: null })
    const { page } = chromium
    await page.goto(world.service.url)
    await follow(page, /^7 days/)

    const overview = await wordsOf(page)
    for (const words of [
      'Wrong guesses caught 1 In 7 days',
      '1 of 2 answers.',
      'over 2 answers.',
      'Ready, then overturned 50% 1 of 2 ready issues in 7 days',
      '2 of 2 issues got to ready, 1 without a question.',
      'for 1 issue with questions.',
      'Bulk issues that wait 2 for the next day’s budget. DEMO-5',
    ]) {
      expect(overview).toContain(words)
    }
    expect(await wordsOf(page, '#blocked')).toMatch(
      /DEMO-1\. What to do: Close it as a dup.* DEMO-4 .* Nothing for now/,
    )

    await follow(page, 'Ready, then overturned')
    expect(await wordsOf(page, '.key')).toBe('DEMO-2')
    await follow(page, 'DEMO-2')
    expect(await wordsOf(page)).toMatch(/What to do: Close it as a duplicate.* that was overturned on/)
  })

  test('all open questions are a link away, the overdue first, and Next loses none when one is answered', async () => {
    const world = await startWorld()
    for (let number = 1; number <= 53; number++) {
      // The oldest questions were resumed lately, so that only the three youngest are overdue.
      const remindAt = number > 50 ? ago('1h') + number : ago('-1d') + number
      await addIssue(
        world,
        number,
        { status: 'waiting' },
        { addressee: 'Olga', askedAt: ago('10d') + number, remindAt },
      )
    }
    const { page } = chromium
    const shown = () => page.locator('.key').allInnerTexts()
    await page.goto(world.service.url)
    expect(await wordsOf(page, '.tile')).toContain('Open questions 53 3 overdue.')
    expect(await wordsOf(page, '#questions')).toMatch(/DEMO-51 .* overdue .* DEMO-52 .* 51 more for Olga, 1 overdue/)

    await follow(page, 'All open questions')
    const first = await shown()
    expect(await page.locator('li', { hasText: 'overdue' }).locator('.key').allInnerTexts()).toEqual(first.slice(0, 3))
    await world.service.store.db.updateTable('question').set(decided(1, 1)).where('issueId', '=', '7-1').execute()
    await follow(page, 'Next')
    expect([first.at(-1), ...(await shown())]).toEqual(['DEMO-47', 'DEMO-48', 'DEMO-49', 'DEMO-50'])

    await page.goto(`${world.service.url}/?to=OLGA`)
    expect(await wordsOf(page)).toContain('Open questions for Olga 52 in all, the 3 overdue first.')
  })

  test('an issue’s page says what each run did, why a point is pending, and that a question is paused', async () => {
    const world = await startWorld()
    const issue = world.issue({ points: [CHANNEL, FEES, REGULARS, { ...DELAY, independent: false }] })
    await issue.ping()
    await issue.becomes('waiting')
    const { page } = chromium
    await page.goto(`${world.service.url}/?issue=${issue.id}`)
    expect(await wordsOf(page, '#runs')).toContain('Comments Asked questions 1 and 2.')
    expect(await page.locator('#unasked .note').allInnerTexts()).toEqual([
      'olga gets one question at a time, and has not answered question 1.',
      'The answer to an open question may change it.',
    ])
    expect(await wordsOf(page, '.question > p .badge')).toBe('open open')

    issue.say('lee', '@triage-bot stop')
    await issue.becomes('paused')
    await page.reload()
    expect(await wordsOf(page, '.question > p .badge')).toBe('paused paused')
    expect(await wordsOf(page, '#unasked')).toContain('Nothing is asked while the issue is paused.')
  })

  test('an old question is overdue, unless it was resumed since', async () => {
    vi.useFakeTimers({ toFake: ['Date'], now: ago('10d'), shouldAdvanceTime: true })
    onTestFinished(() => vi.useRealTimers())
    const world = await startWorld()
    const [resumed, forgotten] = [world.issue({ points: [DELAY] }), world.issue({ points: [DELAY] })]
    for (const issue of [resumed, forgotten]) {
      await issue.ping()
      await issue.becomes('waiting')
    }
    resumed.say('lee', '@triage-bot stop')
    await resumed.becomes('paused')
    vi.useRealTimers()
    resumed.say('lee', '@triage-bot resume')
    await resumed.becomes('waiting')

    const { page } = chromium
    await page.goto(world.service.url)
    expect(await wordsOf(page, '#questions .person')).toContain('ann 2 questions, 1 overdue')
    expect(await wordsOf(page, '#questions :is(.key, .state)')).toBe(`${forgotten.id} overdue 10 d ${resumed.id} 10 d`)
  })

  test('through an outage of the tracker and a restart, each issue is shown once, with its reason and age', async () => {
    const world = await startWorld()
    const issue = world.issue()
    issue.reply = () => ({ ...CLEAR, feasible: false, obstacle: 'Nobody on the team works with Swift.' })
    await issue.ping()
    await issue.becomes('blocked')
    await world.quiet()
    await world.service.store.db
      .updateTable('issue')
      .set({ since: ago('3d') })
      .execute()
    const { page } = chromium
    const stuck = () => page.goto(world.service.url).then(() => wordsOf(page, '#stuck'))
    const before = await stuck()
    expect(before).toMatch(/works with Swift\. What to do: Say on the issue .* blocked 3 d .* No issue has failed/)

    world.tracker.fault = ({ path }) => (path.includes('/issues') ? { status: 503 } : undefined)
    // Each webhook is one more try, and the fifth makes the fault a lasting one.
    await until(async () => (await issue.ping()) && world.alerts.length > 0)
    await world.serve()
    await issue.ping()
    await world.quiet()
    expect(await stuck()).toBe(before.replace('blocked 3 d', 'blocked not checked 3 d'))
    expect(await wordsOf(page, '.fault')).toMatch(/^The bot cannot check 1 issue\. .*503/)
    await follow(page, 'See which')
    await follow(page, issue.id)
    expect(await wordsOf(page, '.fault')).toMatch(/^The bot has not been able to check it since .*503/)

    world.tracker.fault = undefined
    await issue.ping()
    await issue.becomes('blocked')
    expect(await stuck()).toBe(before)
    expect(await wordsOf(page, '.fault')).toBe('')
  })

  test('a ready issue shows the code that was read and what was assumed, and counts once it is overturned', async () => {
    const world = await startWorld({ start: false })
    const shop = join(world.folder, 'shop')
    mkdirSync(shop)
    writeFileSync(join(shop, 'reminders.js'), 'export const remindAboutUnpaidOrders = (customers) => customers\n')
    await createRepository(shop, { PATH: process.env.PATH })
    const { stdout: commit } = await execa('git', ['rev-parse', 'HEAD'], { cwd: shop })
    await world.serve({ projects: { DEMO: { repository: { url: shop } } } })
    const issue = world.issue({ points: [{ ...DELAY, risk: 15 }] })
    issue.reply = (call) => ({ ...issue.judgement(call), look: issue.calls.length === 1 ? ['reminders.js'] : [] })
    await issue.ping()
    await issue.becomes('ready')
    const { page } = chromium
    await page.goto(`${world.service.url}/?issue=${issue.id}`)
    expect(await wordsOf(page, '#code')).toContain(`${commit} Files reminders.js The model asked to see reminders.js`)
    expect(await wordsOf(page, '#unasked')).toContain(`Assumed ${DELAY.question} risk 15 ${DELAY.options[0]}`)

    issue.points = [FEES]
    issue.say('lee', 'We might also charge for late payment.')
    await issue.becomes('waiting')
    await follow(page, 'Overview')
    expect(await wordsOf(page, '.tile')).toContain('Ready, then overturned 100% 1 of 1 ready issue')
  })

  test('the decisions are searched by words and project, and lead to their issues', async () => {
    const world = await startWorld()
    await addIssue(world, 1, { status: 'ready' })
    await addDecision(world, 'DEMO-1', 'Refunds leave out the shipping.')
    await addDecision(world, 'DEMO-2', 'The export is a CSV file.')
    await addDecision(world, 'SHOP-1', 'A refund needs a manager.')
    const { page } = chromium
    async function search(words, project) {
      await page.getByLabel('Words to find').fill(words)
      await page.getByLabel('Project').selectOption({ label: project })
      await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Search' }).click()])
      return (await page.locator('.key').allInnerTexts()).sort()
    }
    await page.goto(`${world.service.url}/?days=7`)
    await follow(page, 'Decisions')
    expect(await wordsOf(page)).toContain('3 in all')
    expect(await search('REFUND', 'All projects')).toEqual(['DEMO-1', 'SHOP-1'])
    expect(await search('refund', 'DEMO')).toEqual(['DEMO-1'])
    expect(await wordsOf(page, '.rows')).toMatch(/Which\? Refunds leave out the shipping\. olga \d/)
    await follow(page, /^DEMO-1$/)
    expect(page.url()).toBe(`${world.service.url}/?days=7&issue=DEMO-1`)
  })
})
