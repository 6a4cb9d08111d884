// The real service, in this process, between a stand-in tracker, a scripted model and an alert channel.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { expect, onTestFinished, vi } from 'vitest'
import { startService } from '../../src/cli/service.ts'
import { parseConfig } from '../../src/config/load.ts'
import { createServer, listen } from '../../src/demo/sandbox/http.ts'
import { startModel } from '../../src/demo/sandbox/model.ts'
import { startTracker } from '../../src/demo/sandbox/tracker.ts'
import { packageFile } from '../../src/lib/files.ts'
import { readMarker } from '../../src/youtrack/comments/marker.ts'
import { CLEAR, DESCRIPTION, MEMBERS, SUMMARY } from './points.ts'

export const WEBHOOK_TOKEN = 'webhook-token-for-tests-0123456789abcdef'
export const ADMIN_TOKEN = 'admin-token-for-tests-0123456789abcdef'

/** Waits for `check` to return something truthy, and returns that. */
export const until = (check, timeout = 20_000) => vi.waitUntil(check, { timeout, interval: 10 })

/** Everything is closed when the test ends. `config` is merged into a sound one, a section at a time. */
export async function startWorld({ config = {}, env = {}, start = true } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'triage-world-'))
  const tracker = await startTracker()
  tracker.project('DEMO', { description: 'A web shop. Ann analyses, Olga owns the product, Pedro keeps the books.' })
  const cases = []
  const model = await startModel({
    reply(call) {
      // Similar and linked issues are shown too, before the one that is being judged.
      const judged = call.text.slice(Math.max(0, call.text.search(/<issue[\s>]/)))
      const found = cases.find(({ tag }) => tag === /case\d+x/.exec(judged)?.[0])
      found?.calls.push(call)
      return (found ?? world).reply(call)
    },
  })
  const channel = createServer()
  channel.post('/', ({ body }) => ({ count: world.alerts.push(body.text) }))
  const sending = new Set()

  const world = {
    folder,
    tracker,
    model,
    alerts: [],
    log: [],
    service: undefined,
    /** Set to false to lose webhooks. */
    webhooks: true,
    /** The model's reply to a call about none of the world's issues. */
    reply: () => CLEAR,
    config: {
      dataDir: join(folder, 'data'),
      server: { port: 0 },
      members: MEMBERS,
      agents: { coder: { skills: 'TypeScript services' } },
      ...config,
      youtrack: { url: tracker.url, ...config.youtrack },
      model: { baseUrl: model.url, ...config.model },
      timing: { settle: '20ms', sweep: 'off', ...config.timing },
    },
    env: {
      YOUTRACK_TOKEN: tracker.token,
      OPENAI_API_KEY: model.key,
      WEBHOOK_TOKEN,
      ADMIN_TOKEN,
      ALERT_URL: await listen(channel),
      ...env,
    },

    /** Starts the service, or restarts it with some sections of the config replaced. */
    async serve(changes = {}) {
      await world.stop()
      const logTo = { write: (line) => world.log.push(JSON.parse(line)) }
      world.service = await startService(parseConfig({ ...world.config, ...changes }), world.env, logTo)
    },
    async stop(graceMs = 5000) {
      const { service } = world
      world.service = undefined
      await service?.stop(graceMs)
    },

    /** Starts the built command line, with the world's config and no other variables. */
    command(...args) {
      const file = join(folder, 'config.yaml')
      writeFileSync(file, JSON.stringify(world.config))
      const env = { PATH: process.env.PATH, HOME: folder, ...world.env }
      const options = { cwd: folder, env, extendEnv: false, reject: false, all: true, stdin: 'ignore' }
      return execa(process.execPath, [packageFile('dist/cli/main.js'), ...args, '--config', file], options)
    },

    request: (path, { token = ADMIN_TOKEN, headers, ...init } = {}) =>
      fetch(world.service.url + path, {
        ...init,
        headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      }),
    async ping(id) {
      const reply = await world.request(`/triage/${id}`, { method: 'POST', token: WEBHOOK_TOKEN })
      await reply.arrayBuffer()
      return reply.status
    },

    /** Creates an issue, with no webhook yet. `points` are what the scripted model finds unclear in it. */
    issue({ points = [], summary = SUMMARY, ...fields } = {}) {
      const tag = `case${cases.length}x`
      const issue = tracker.createIssue({ summary: `${summary} ${tag}`, description: DESCRIPTION, ...fields })
      cases.push(issueCase(world, issue, tag, points))
      return cases.at(-1)
    },

    /** Waits until each webhook sent so far has had its looks. */
    async quiet() {
      for (let seen = -1; seen !== tracker.requests.length; ) {
        await Promise.all(sending)
        seen = tracker.requests.length
        await sleep(150)
        for (const { state } of cases) {
          const jobs = [
            ...(await world.service.store.queue.jobsOf(state.id)),
            ...(await world.service.store.queue.jobsOf(state.key)),
          ]
          if (jobs.some(({ cause }) => cause !== 'timer')) seen = -1
        }
      }
    },
  }

  tracker.onChange = (issue) => {
    if (!world.webhooks || !world.service) return
    const sent = world.ping(issue.key).catch(() => {})
    sending.add(sent)
    sent.then(() => sending.delete(sent))
  }
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.log(world.log.slice(-10))
    await world.stop(0)
    await Promise.all([tracker.close(), model.close(), channel.close()])
    rmSync(folder, { recursive: true, force: true })
  })
  if (start) await world.serve()
  return world
}

function issueCase(world, state, tag, points) {
  const { tracker } = world
  const worded = []
  const everAsked = () => state.comments.map(({ text }) => readMarker(text)).filter((post) => post?.kind === 'question')
  const numberOf = (point) => everAsked().findLast(({ question }) => question === point.question)?.number

  const self = {
    /** The tracker's own object. */
    state,
    id: state.key,
    tag,
    points,
    calls: [],
    ping: () => world.ping(state.key),
    edit: (changes) => tracker.edit(state, changes),
    say: (login, text, options) => tracker.comment(state, login, text, options),
    /** Answers in words, which the scripted model takes for the point's second option. */
    answer(point, login, text) {
      worded.push({ point, text })
      return self.say(login, text)
    },
    /** The live comments that have a marker, of one kind or of all. */
    comments: (kind) =>
      state.comments.filter(
        ({ deleted, text }) => !deleted && readMarker(text) && (!kind || readMarker(text).kind === kind),
      ),
    posted: (kind, count = 1) => until(() => self.comments(kind)[count - 1]),
    status: () => world.request(`/issues/${state.key}`).then((reply) => reply.json()),
    becomes: (status, timeout = 20_000) =>
      vi.waitFor(async () => expect(await self.status()).toMatchObject({ status }), { timeout, interval: 30 }),

    /** What a sensible model would say now. Replace `reply` to script anything else. */
    judgement: (call) => ({
      ...CLEAR,
      answers: worded
        .filter(({ text }) => call.text.includes(text))
        .map(({ point, text }) => ({
          question: numberOf(point) ?? 0,
          status: 'answered',
          evidence: text,
          decision: point.options[1],
          option: 2,
        })),
      questions: self.points.filter((point) => !numberOf(point)),
    }),
    reply: (call) => self.judgement(call),
  }
  return self
}
