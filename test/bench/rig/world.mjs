// A stand-in tracker and a scripted model, and the programs that are run against them.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startModel } from '../../../dist/demo/sandbox/model.js'
import { startTracker } from '../../../dist/demo/sandbox/tracker.js'
import { createCase, ownText, TAG } from './case.mjs'
import { BASELINE, PRODUCT, runCommand, startServer } from './program.mjs'
import { freePort, points } from './support.mjs'
import { until } from './timing.mjs'

export const TOKEN = 'token-for-the-benchmarks-0123456789abcdef'
/** A tracker that takes 30 ms a request, and a model that takes 2 s plus 10 ms per output token. */
export const USUAL_PACE = { trackerMs: 30, modelMs: ({ outputTokens }) => 2000 + 10 * outputTokens }
export const NO_SETTLE = { timing: { settle: '0ms' } }

/** Runs `work(world)`, and then ends all that it started. `config` is merged in a section at a time. */
export async function withWorld({ trackerMs = 0, modelMs = () => 0, config = {}, env, file = PRODUCT }, work) {
  const folder = mkdtempSync(join(tmpdir(), 'issue-triage-bench-'))
  const tracker = await startTracker({ latencyMs: trackerMs })
  tracker.project('DEMO', { description: 'A web shop. Ann analyses, Olga owns the product, Pedro keeps the books.' })
  const cases = []
  const caseOf = ({ text }) => cases[TAG.exec(ownText(text))?.[1]]
  const model = await startModel({
    reply: (call) => world.modelFault?.() ?? caseOf(call)?.reply(call) ?? points.CLEAR,
    latencyMs(call) {
      // The requests themselves, with their images, would fill the memory.
      model.calls.length = 0
      const { at, inputTokens, outputTokens, images, text } = call
      const ms = modelMs(call)
      caseOf(call)?.calls.push({ at, ms, inputTokens, outputTokens, images: images.length, characters: text.length })
      return ms
    },
  })
  const secrets = { YOUTRACK_TOKEN: tracker.token, OPENAI_API_KEY: model.key, WEBHOOK_TOKEN: TOKEN, ADMIN_TOKEN: TOKEN }
  const variables = { NODE_OPTIONS: process.env.NODE_OPTIONS, ...secrets, ...env }
  const servers = []

  function writeConfig(port = 0) {
    const path = join(folder, `config-${port}.yaml`)
    const whole = {
      members: points.MEMBERS,
      agents: { coder: { skills: 'TypeScript services' } },
      ...config,
      server: { port },
      youtrack: { url: tracker.url, ...config.youtrack },
      model: { baseUrl: model.url, ...config.model },
    }
    writeFileSync(path, JSON.stringify(whole))
    return path
  }

  const request = (server, method, path) =>
    fetch(server.url + path, { method, headers: { authorization: `Bearer ${TOKEN}` } })

  const world = {
    folder,
    tracker,
    /** May return a reply to give in place of the scripted one. */
    modelFault: undefined,
    async serve(givenPort) {
      const port = givenPort ?? (await freePort())
      servers.push(await startServer(file, writeConfig(port), `http://127.0.0.1:${port}`, variables))
      return servers.at(-1)
    },
    command: (...args) => runCommand([...args, '--config', writeConfig()], variables),
    issue(options) {
      cases.push(createCase(tracker, cases.length, options))
      return cases.at(-1)
    },
    async ping(server, { key }) {
      const reply = await request(server, 'POST', `/triage/${key}`)
      const text = await reply.text()
      if (reply.status !== 202) throw new Error(`A webhook was answered with ${reply.status}: ${text}`)
    },
    status: async (server, { key }) => (await request(server, 'GET', `/issues/${key}`)).json(),
    /** Waits until the tracker has had no request for `quietMs`. */
    quiet: (quietMs = 1000) => until('quiet', () => Date.now() - (tracker.requests.at(-1)?.at ?? 0) > quietMs),
  }
  try {
    return await work(world)
  } finally {
    await Promise.all(servers.map((server) => server.end('SIGTERM')))
    await Promise.all([tracker.close(), model.close()])
    rmSync(folder, { recursive: true, force: true })
  }
}

/** Runs `work` for the product and then for the baseline, and puts the baseline's values into the product's rows. */
export async function besideBaseline(options, work) {
  const rows = await withWorld(options, work)
  const others = await withWorld({ ...options, file: BASELINE }, work)
  return rows.map((row, at) => ({ ...row, baseline: others[at].value }))
}
