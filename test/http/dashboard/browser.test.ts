import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { createServer, listen } from '../../../src/demo/sandbox/http.ts'
import { seedSampleHistory } from '../../../src/demo/sandbox/sample-history.ts'
import { DELAY } from '../../support/points.ts'
import { ADMIN_TOKEN, startWorld } from '../../support/world.ts'
import { hasChromium, launchChromium } from './chromium.mjs'

const MARKUP = `"><img src=x><script>document.title=1</script>{{title}} &amp; ${'W'.repeat(150)}`

/** Runs in the page: the texts with a contrast under WCAG's 4.5, and the bars that have no colour of their own. */
function hardToSee() {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })
  function luminance(layers) {
    for (const colour of layers) {
      canvas.fillStyle = colour
      canvas.fillRect(0, 0, 1, 1)
    }
    const linear = (byte) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4)
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
  }
  const behind = (node) => (node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [])
  const faint = [...document.querySelectorAll('body *')].filter((node) => {
    const { color, fill } = getComputedStyle(node)
    if (node.matches('rect')) return fill === 'rgb(0, 0, 0)'
    if (node.matches('title') || ![...node.childNodes].some((child) => child.nodeValue?.trim())) return false
    const ratio = luminance([node.matches('text') ? fill : color]) / luminance(behind(node))
    return Math.max(ratio, 1 / ratio) < 4.5
  })
  return faint.map((node) => node.outerHTML)
}

const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth)

describe.skipIf(!hasChromium)('in Chromium', () => {
  let browser = null
  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser.close())

  /** On a small phone, and signed in through the password box. */
  async function openPage() {
    const httpCredentials = { username: 'lee', password: ADMIN_TOKEN }
    const page = await browser.newPage({ httpCredentials, viewport: { width: 320, height: 640 } })
    const complaints = []
    page.on('console', (message) => complaints.push(message.text()))
    page.on('request', (request) => request.isNavigationRequest() || complaints.push(request.url()))
    onTestFinished(() => page.close())
    return { page, complaints }
  }

  test('each page fits a phone and is legible in light and dark, and loads nothing else', async () => {
    const { service } = await startWorld()
    const { page, complaints } = await openPage()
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
    for (const query of ['?issue=SAMPLE-45', '?list=issues', '?days=90']) await check(query)
    expect(await page.getByRole('img', { name: /bars by day\. .*\d/ }).count()).toBe(4)
    expect(complaints).toEqual([])
  })

  test('issue text stays text, and the policy allows nothing but the stylesheet', async () => {
    const world = await startWorld()
    const point = { ...DELAY, question: `${DELAY.question} ${MARKUP}`, options: [MARKUP, 'Later'] }
    const issue = world.issue({ summary: MARKUP, points: [point] })
    await issue.ping()
    await issue.becomes('waiting')
    const { page } = await openPage()
    const typed = encodeURIComponent(MARKUP)
    for (const query of ['', `issue=${issue.id}`, 'list=issues', `issue=${typed}`, `list=questions&to=${typed}`]) {
      const reply = await page.goto(`${world.service.url}/?${query}`)
      expect(reply.headers()['content-security-policy']).toMatch(/^default-src 'none'; style-src 'sha256-[^ ]+'; form/)
      expect(await page.locator('main').textContent()).toContain(MARKUP)
      expect(await page.locator('script, img, [style]').count()).toBe(0)
      expect(await overflowOf(page)).toBe(0)
    }
  })

  test('works by keyboard, behind a path prefix', async () => {
    const world = await startWorld()
    await seedSampleHistory(world.service.store, { issues: 60 })
    const proxy = createServer()
    proxy.get('/tools/triage', async ({ url }, reply) => {
      const answer = await world.request(url.replace('/tools/triage', '/'))
      return reply.headers(Object.fromEntries(answer.headers)).send(await answer.text())
    })
    onTestFinished(() => proxy.close())
    const home = `${await listen(proxy)}/tools/triage`
    const { page } = await openPage()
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
    await enter('?list=issues')
    await tabTo('Issue id')
    await page.keyboard.type('sample-7')
    await enter('?issue=sample-7')
    const youtrack = await page.getByRole('link', { name: 'Open in YouTrack' }).getAttribute('href')
    expect(youtrack).toBe(`${world.tracker.url}/issue/SAMPLE-7`)
    await tabTo('Overview')
    await enter('?')
  })
})
