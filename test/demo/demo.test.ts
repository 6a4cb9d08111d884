import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { hasChromium, launchChromium } from '../http/dashboard/chromium.mjs'
import { runInProcess } from '../setup/in-process.ts'
import { CLEAR } from '../support/points.ts'
import { startWorld, until } from '../support/world.ts'

/** Starts `demo --keep` with an empty config. The key is a decoy, and the proxy takes whatever would leave with it. */
async function startDemo() {
  const world = await startWorld({ start: false })
  const temporary = join(world.folder, 'tmp')
  mkdirSync(temporary)
  Object.assign(world, {
    config: {},
    env: { TMPDIR: temporary, OPENAI_API_KEY: 'sk-of-another-provider', HTTPS_PROXY: new URL(world.model.url).origin },
  })
  const child = world.command('demo', '--keep')
  onTestFinished(() => child.kill('SIGKILL'))
  let output = ''
  child.all.on('data', (text) => (output += text))
  return {
    until: (cue) => until(() => (output.includes(cue) || child.exitCode !== null) && output, 50_000),
    /** Gives the exit code, and the files that are left. */
    async interrupt() {
      child.kill('SIGINT')
      const { exitCode, stderr } = await child
      const left = [...readdirSync(temporary), ...readdirSync(world.folder).filter((name) => name.startsWith('.'))]
      return { exitCode, stderr, left }
    },
  }
}

describe('demo --keep, with no config', () => {
  test('it goes from a finding in the code to a verified branch, lets you answer in a browser, and leaves no files', async () => {
    const demo = await startDemo()
    const output = await demo.until('Ctrl-C ends it')
    const story = [
      'model is scripted',
      'asks to look at src/archive.json',
      'question 1.*The page hides cancelled orders',
      'just what I see',
      'Ready to start',
      'Which totals should the file hold',
      'Assumed:.*A comma',
      'src/orders-page.mjs',
      'Model calls: 3',
      'verified',
      'the file always matches the screen',
      'state "To Verify"',
    ]
    expect(output).toMatch(new RegExp(story.join('.*'), 's'))

    const [, url, password] = /Open (\S+) with any user name and the password (\w+)/.exec(output)
    const headers = { authorization: `Bearer ${/webhook token (\w+)/.exec(output)[1]}` }
    expect((await fetch(`${url}/triage/DEMO-1`, { method: 'POST', headers })).status).toBe(202)
    if (hasChromium) await answerInBrowser(url, password)
    expect(await demo.interrupt()).toEqual({ exitCode: 0, stderr: '', left: [] })
  })

  test('Ctrl-C in the middle leaves no files', async () => {
    const demo = await startDemo()
    await demo.until('1. Triage')
    expect(await demo.interrupt()).toMatchObject({ exitCode: 130, left: [] })
  })
})

async function answerInBrowser(url, password) {
  const browser = await launchChromium()
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ httpCredentials: { username: 'lee', password } })
  async function followLinkOf(key) {
    await page.goto(`${url}/?issue=${key}`)
    await page.goto(await page.locator(`a[href$="/issue/${key}"]`).first().getAttribute('href'))
  }
  const text = () => page.locator('main').innerText()

  await followLinkOf('SAMPLE-45')
  expect(await text()).toMatch('The sandbox has no SAMPLE-45')
  await page.getByRole('link', { name: 'DEMO-1' }).click()
  expect(await text()).toMatch(/Export orders as CSV.*State: To Verify.*just what I see.*Ready to start/s)
  expect(await text()).not.toMatch(/issue-triage:v1|\*\*/)
  expect(await page.locator('img').evaluateAll((all) => all.map((image) => image.naturalWidth))).toEqual([800, 800])

  await followLinkOf('DEMO-2')
  expect(await text()).toMatch(/triage: waiting.*How much of the name/s)
  expect(await page.getByLabel('Write as').inputValue()).toBe('ann')
  expect(await page.getByLabel('Comment').inputValue()).toBe('')
  const [html, link] = ['<img src=x onerror="document.title=1">', '[a](javascript:alert(1))']
  await page.getByLabel('Comment').fill(`Any part ${html} ![](${url}/a.png) ${link}`)
  await page.getByRole('button', { name: 'Post' }).click()
  await page.getByRole('status').waitFor()
  const [thread] = page.url().split('?')
  await expect.poll(() => page.goto(thread).then(text), { timeout: 20_000, interval: 300 }).toMatch('Ready to start')
  expect(await text()).toContain(`Any part ${html} [${url}/a.png] ${link}`)
  expect(await page.locator('article img, article a').count()).toBe(0)
}

test('without git, it says so', async () => {
  const { folder } = await startWorld({ start: false })
  const result = await runInProcess(['demo'], { PATH: folder })
  expect(result).toMatchObject({ exitCode: 2, all: expect.stringContaining('needs git') })
})

test('with a config and a key, it asks the configured model', async () => {
  const world = await startWorld({ start: false })
  world.reply = () => ({ ...CLEAR, feasible: false, obstacle: 'Nobody on the team has access to the orders.' })
  const config = join(world.folder, 'config.yaml')
  writeFileSync(config, JSON.stringify(world.config))
  const { exitCode, all } = await runInProcess(['demo', '--config', config], world.env)
  expect([exitCode, all]).toEqual([3, expect.stringMatching(/The model is gpt-6-luna.*access to the orders/s)])
  expect(world.model.calls[0].images).toHaveLength(2)
})
