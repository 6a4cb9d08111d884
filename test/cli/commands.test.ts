import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { createProgram } from '../../src/cli/program.ts'
import { freePort } from '../support/free-port.ts'
import { CHANNEL, CLEAR, DELAY, DESCRIPTION } from '../support/points.ts'
import { startWorld, until, WEBHOOK_TOKEN } from '../support/world.ts'

async function serve(world) {
  world.config.server = { port: await freePort() }
  const child = world.command('serve')
  onTestFinished(() => child.kill('SIGKILL'))
  const url = `http://127.0.0.1:${world.config.server.port}`
  await until(() => fetch(`${url}/readyz`).catch(() => false))
  const headers = { authorization: `Bearer ${WEBHOOK_TOKEN}` }
  return { child, ping: ({ id }) => fetch(`${url}/triage/${id}`, { method: 'POST', headers }) }
}

test('serve finishes its running job on SIGTERM, and picks up after a kill -9', async () => {
  const world = await startWorld({ start: false })
  const [finished, killed] = [world.issue(), world.issue()]
  for (const issue of [finished, killed]) issue.reply = () => sleep(500, CLEAR)
  for (const [issue, signal] of [
    [finished, 'SIGTERM'],
    [killed, 'SIGKILL'],
  ]) {
    const { child, ping } = await serve(world)
    await ping(issue)
    await until(() => issue.calls[0])
    child.kill(signal)
    const { exitCode, stderr } = await child
    expect([exitCode, stderr, issue.comments().length]).toEqual(signal === 'SIGTERM' ? [0, '', 1] : [undefined, '', 0])
  }
  await world.serve()
  await killed.posted('ready')
})

test.each([
  ['a wrong token', (world) => Object.assign(world.env, { YOUTRACK_TOKEN: 'perm-wrong' }), /401.*YOUTRACK_TOKEN/],
  [
    'a missing context path',
    ({ config }) => Object.assign(config.youtrack, { url: new URL(config.youtrack.url).origin }),
    /context path/,
  ],
  ['a second process on the folder', (world) => world.serve(), /in use by another/],
])('serve stops at %s, with the remedy', async (_name, spoil, remedy) => {
  const world = await startWorld({ start: false })
  await spoil(world)
  const { exitCode, all } = await world.command('serve')
  expect([exitCode, all]).toEqual([2, expect.stringMatching(remedy)])
  expect(all).not.toMatch(/^\s+at /m)
})

test("check shows what would be posted on anyone's issue, and writes nothing", async () => {
  const world = await startWorld({ start: false })
  const issue = world.issue({ points: [CHANNEL], assignee: 'pedro' })
  const [found, missing] = await Promise.all([
    world.command('check', issue.id, '--json'),
    world.command('check', 'DEMO-9'),
  ])
  expect(found.exitCode).toBe(3)
  expect(JSON.parse(found.stdout)).toMatchObject({
    status: 'waiting',
    comments: [{ kind: 'question', text: expect.stringMatching(/^@olga/) }],
  })
  expect([missing.exitCode, missing.stderr]).toEqual([1, expect.stringContaining('no issue DEMO-9')])
  expect(world.tracker.requests.filter(({ method }) => method !== 'GET')).toEqual([])
})

test('check reads a Markdown file the same however it was saved, and needs no tracker', async () => {
  const world = await startWorld({
    start: false,
    config: { youtrack: { url: undefined } },
    env: { YOUTRACK_TOKEN: undefined },
  })
  world.reply = () => ({ ...CLEAR, questions: [DELAY] })
  const text = `# Reminders\n\n${DESCRIPTION}\nSoon.\n`
  const files = {
    'clean.md': text,
    'WINDOWS.MD': Buffer.from(`\uFEFF\r\n${text.replaceAll('\n', '\r\n')}\r\n`, 'utf16le'),
    'empty.md': '\n',
  }
  for (const [name, content] of Object.entries(files)) writeFileSync(join(world.folder, name), content)
  const [clean, windows, empty] = await Promise.all(Object.keys(files).map((name) => world.command('check', name)))
  expect([clean.exitCode, clean.stdout]).toEqual([3, expect.stringContaining(DELAY.question)])
  expect([windows.stdout, world.model.calls[1].text]).toEqual([clean.stdout, world.model.calls[0].text])
  expect([empty.exitCode, empty.stderr]).toEqual([2, expect.stringContaining('empty.md is empty')])
})

test('a file in a legacy encoding is refused, not misread', async () => {
  const world = await startWorld({ start: false })
  writeFileSync(join(world.folder, 'old.md'), Buffer.from('# Café', 'latin1'))
  const { exitCode, stderr } = await world.command('check', 'old.md')
  expect([exitCode, stderr]).toEqual([2, 'old.md is not UTF-8 text. Save it as UTF-8.'])
})

test.each([
  ['demo', 2],
  ['doctor', 1],
])('%s says how to build an SQLite module that does not load', async (command, code) => {
  const world = await startWorld({ start: false })
  const preload = join(world.folder, 'other-node.cjs')
  writeFileSync(
    preload,
    `const { dlopen } = process
    process.dlopen = (...args) => (args[1].includes('sqlite') ? assert.fail('wrong NODE_MODULE_VERSION') : dlopen(...args))
    const assert = require('node:assert')`,
  )
  world.env.NODE_OPTIONS = `--require "${preload}"`
  const { exitCode, all } = await world.command(command)
  expect([exitCode, all]).toEqual([code, expect.stringMatching(/wrong NODE_MODULE_VERSION.*npm rebuild/)])
})

test('every --help has an example', () => {
  for (const command of createProgram().commands) {
    let help = ''
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp()
    expect(help).toContain(`Example:\n  issue-triage ${command.name()}`)
  }
})
