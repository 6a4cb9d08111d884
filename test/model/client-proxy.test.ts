import { readFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { createServer as createTlsServer } from 'node:tls'
import { execa } from 'execa'
import { pino } from 'pino'
import { expect, onTestFinished, test, vi } from 'vitest'
import { z } from 'zod'
import { vaultClient } from '../../src/config/vault-client.ts'
import { createSender } from '../../src/jobs/alerts.ts'
import { createHttp } from '../../src/youtrack/http.ts'
import { startWorld } from '../support/world.ts'
import { KEY, startClient } from './client-rig.ts'

const LOOPBACK = '127.0.0.1'
const portOf = (url) => Number(new URL(url, `http://${LOOPBACK}`).port)
const splice = (socket, port) => pipeline(socket, connect(port, LOOPBACK), socket, () => {})

async function listening(server) {
  await new Promise((resolve) => server.listen(0, LOOPBACK, resolve))
  onTestFinished(() => void server.close())
  return server.address().port
}

/** Notes the ports that it was asked for, and all that it could read. */
async function startProxy({ refuses = false } = {}) {
  const proxy = { forwarded: new Set(), tunnelled: new Set(), read: '' }
  const server = createServer((incoming, reply) => {
    const { method, headers, url } = incoming
    proxy.forwarded.add(portOf(url))
    proxy.read += JSON.stringify(headers)
    const onward = request(url, { method, headers }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    )
    incoming.pipe(onward)
  })
  server.on('connect', ({ url, headers }, socket) => {
    proxy.tunnelled.add(portOf(`//${url}`))
    proxy.read += JSON.stringify(headers)
    socket
      .on('error', () => {})
      .on('data', (bytes) => {
        proxy.read += bytes
      })
    if (refuses) return socket.end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n')
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    splice(socket, portOf(`//${url}`))
  })
  return Object.assign(proxy, { url: `http://${LOOPBACK}:${await listening(server)}` })
}

/** Puts TLS, under a private CA, before the tracker and the model. */
async function secure(world) {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(world.folder, name))
  const flags = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:${LOOPBACK}`
  await execa('openssl', [...flags.split(' '), '-keyout', key, '-out', cert])
  world.env.NODE_EXTRA_CA_CERTS = cert
  async function front(url) {
    const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) =>
      splice(socket, portOf(url)),
    )
    return `https://${LOOPBACK}:${await listening(server)}${new URL(url).pathname}`
  }
  world.config.youtrack.url = await front(world.tracker.url)
  world.config.model.baseUrl = await front(world.model.url)
}

const portsOf = ({ config }) => new Set([config.youtrack.url, config.model.baseUrl].map(portOf))
const check = (world) => world.command('check', world.issue().id)

test('https goes through a tunnel, and the proxy reads no secret and no issue', async () => {
  const [world, proxy] = [await startWorld({ start: false }), await startProxy()]
  await secure(world)
  world.env.HTTPS_PROXY = proxy.url
  expect(await check(world)).toMatchObject({ exitCode: 0 })
  expect(proxy).toMatchObject({ tunnelled: portsOf(world), forwarded: new Set() })
  expect(proxy.read.length).toBeGreaterThan(2000)
  expect(proxy.read).not.toMatch(/perm-sandbox|sk-sandbox|unpaid/)
})

function setProxyVariables(variables) {
  for (const name of ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy']) {
    vi.stubEnv(name, undefined)
    vi.stubEnv(name.toUpperCase(), variables[name.toUpperCase()])
  }
  onTestFinished(() => void vi.unstubAllEnvs())
}

test.each([
  [`example.com,${LOOPBACK}`, false],
  ['example.com, 127.0.0.0/8', false],
  ['LOCALHOST', false],
  ['example.com,*', false],
  ['example.com', true],
  ['127.1.0.0/16', true],
  [`${LOOPBACK}:1`, true],
])(
  'with NO_PROXY=%s, http to the model, YouTrack, Vault and the alerts is forwarded: %s',
  async (NO_PROXY, forwards) => {
    const [rig, proxy] = [await startClient(), await startProxy()]
    setProxyVariables({ HTTP_PROXY: proxy.url, NO_PROXY })
    const secrets = { ...rig.secrets, get: (name) => (name === 'ALERT_URL' ? rig.origin : KEY) }
    const clients = {
      model: () => rig.ask(),
      youtrack: () => createHttp(rig.origin, 5000, secrets).call('GET', 'users/me', z.unknown(), {}),
      vault: () => vaultClient({ url: rig.origin }, String)({ path: 'secret/data/app', reply: z.unknown() }),
      alerts: () => createSender(secrets, pino({ level: 'silent' }))('An alert.'),
    }
    for (const [name, send] of Object.entries(clients)) {
      proxy.forwarded.clear()
      await send()
      expect(proxy.forwarded.has(portOf(rig.origin)), name).toBe(forwards)
    }
    expect([rig.requests.length, proxy.tunnelled.size]).toEqual([4, 0])
  },
)

test('a proxy that refuses the tunnel is named, gets nothing in clear, and costs nothing', async () => {
  const proxy = await startProxy({ refuses: true })
  const rig = await startClient({ baseUrl: `https://${LOOPBACK}:${portOf(proxy.url)}/v1` })
  setProxyVariables({ HTTPS_PROXY: proxy.url })
  expect((await rig.faultOf()).message).toMatch(/Cannot reach the model .*the proxy answered 403/)
  const youtrack = createHttp(rig.config.model.baseUrl, 5000, { ...rig.secrets, get: () => KEY })
  await expect(youtrack.call('GET', 'users/me', z.unknown(), {})).rejects.toThrow(/YouTrack/)
  expect([proxy.tunnelled.size, proxy.forwarded.size, rig.spent()]).toEqual([1, 0, 0])
  expect(proxy.read).not.toContain(KEY)
})
