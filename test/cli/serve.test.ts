// `serve` runs the jobs in a thread of their own. The other tests start the service in one thread.
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { freePort } from '../support/free-port.ts'
import { startWorld, until } from '../support/world.ts'

/** Loaded into each thread. In the jobs' thread, it obeys the files `block` and `crash` beside it. */
const SABOTEUR = `
  import { existsSync, writeFileSync } from 'node:fs'
  import { threadId } from 'node:worker_threads'
  const file = (name) => new URL(name, import.meta.url)
  if (threadId === 1) setInterval(() => {
    if (existsSync(file('block'))) writeFileSync(file('blocked'), '')
    while (existsSync(file('blocked')) && !existsSync(file('unblock'))) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)
    if (existsSync(file('crash'))) throw new Error('a bug that quotes ' + process.env.YOUTRACK_TOKEN)
  }, 20)`

async function serve(world) {
  const port = await freePort()
  world.config.server = { port }
  const child = world.command('serve')
  onTestFinished(() => void child.kill('SIGKILL'))
  world.service = { url: `http://127.0.0.1:${port}`, stop: () => {} }
  const isReady = async () => (await world.request('/readyz').catch(() => undefined))?.ok
  await until(isReady, 60_000)
  return { child }
}

test('the two threads share secrets, metrics and the tables, and outlive neither a crash nor SIGTERM', async () => {
  const world = await startWorld({ start: false })
  const inFolder = (name) => join(world.folder, name)
  const touch = (name) => writeFileSync(inFolder(name), '')
  writeFileSync(inFolder('key'), world.model.key)
  writeFileSync(inFolder('saboteur.mjs'), SABOTEUR)
  Object.assign(world.env, { OPENAI_API_KEY: undefined, OPENAI_API_KEY_FILE: inFolder('key') })
  world.env.NODE_OPTIONS = `--import=${pathToFileURL(inFolder('saboteur.mjs'))}`
  world.webhooks = false
  const first = await serve(world)

  // A job's 401 makes the other thread read the new key.
  world.model.key = 'sk-the-rotated-key'
  writeFileSync(inFolder('key'), world.model.key)
  const rotated = world.issue()
  await rotated.ping()
  await rotated.becomes('ready')
  const page = async (path) => (await world.request(path)).text()
  expect(await page('/metrics')).toMatch(/webhooks_total\{status="202"\} 1\n.*model_calls_total [12]\n/s)
  expect(await page('/')).toContain(rotated.id)

  // While the jobs' thread is stuck, webhooks are still taken.
  touch('block')
  await until(() => existsSync(inFolder('blocked')))
  const interrupted = world.issue()
  expect([await interrupted.ping(), await page('/readyz')]).toEqual([202, '{"status":"ok"}'])
  touch('crash')
  touch('unblock')
  const crash = await first.child
  expect(crash.exitCode).toBe(1)
  expect(crash.all).toMatch(/a bug that quotes \[secret\].*The jobs crashed/)

  // The next start runs that job, and SIGTERM lets it end.
  world.env.NODE_OPTIONS = undefined
  let second: Awaited<ReturnType<typeof serve>> | undefined
  interrupted.reply = async (call) => {
    await until(() => second)
    second.child.kill('SIGTERM')
    await sleep(200)
    return interrupted.judgement(call)
  }
  second = await serve(world)
  const end = await second.child
  expect([end.exitCode, interrupted.comments('ready').length]).toEqual([0, 1])
  expect(end.all).toMatch(/"stopping".*"outcome":"ready"/s)
})
