import { afterAll, beforeAll, beforeEach, onTestFinished } from 'vitest'
import { createServer, listen } from '../../../src/demo/sandbox/http.ts'
import { ADMIN_TOKEN } from '../../support/world.ts'
import { launchChromium } from './chromium.mjs'

/** Runs in the page: the texts with a contrast under WCAG's 4.5, and the bars that have no colour of their own. */
export function hardToSee() {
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

export const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth)

/** The words that a person sees in a part of the page. */
export const wordsOf = async (page, selector = 'main') =>
  (await page.locator(selector).allInnerTexts()).join(' ').replace(/\s+/g, ' ')

export const follow = (page, name) =>
  Promise.all([page.waitForEvent('load'), page.getByRole('link', { name }).first().click()])

/**
 * Starts Chromium for a suite, as a small phone on which the password has been typed. The tests share one page, since a
 * new one costs as much as ten page loads.
 */
export function useChromium() {
  const chromium = {
    page: null,
    /** What the page has logged or loaded besides itself, in this test. */
    complaints: [],
    newPage: (password) =>
      browser.newPage({ httpCredentials: { username: 'lee', password }, viewport: { width: 320, height: 640 } }),
  }
  let browser = null
  beforeAll(async () => {
    browser = await launchChromium()
    chromium.page = await chromium.newPage(ADMIN_TOKEN)
    chromium.page.on('console', (message) => chromium.complaints.push(message.text()))
    chromium.page.on('request', (request) => request.isNavigationRequest() || chromium.complaints.push(request.url()))
  })
  beforeEach(() => {
    chromium.complaints = []
  })
  afterAll(() => browser.close())
  return chromium
}

/** Serves the world's service under a path prefix, and returns that address, with no last slash. */
export async function behindPrefix(world) {
  const proxy = createServer()
  async function forward({ url, method, headers, body }, reply) {
    const { accept, authorization, 'content-type': type } = headers
    const sent = { accept, ...(authorization && { authorization }), ...(type && { 'content-type': type }) }
    const path = url.replace(/^\/tools\/triage\/?/, '/')
    const answer = await world.request(path, { method, token: null, headers: sent, body: JSON.stringify(body) })
    reply.code(answer.status).headers(Object.fromEntries(answer.headers))
    return reply.send(await answer.text())
  }
  for (const url of ['/tools/triage', '/tools/triage/*'])
    proxy.route({ method: ['GET', 'POST'], url, handler: forward })
  onTestFinished(() => proxy.close())
  return `${await listen(proxy)}/tools/triage`
}
