import { readFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { createServer as createTlsServer } from 'node:tls'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { startWorld } from '../support/world.ts'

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

test('http is forwarded, unless NO_PROXY names the host', async () => {
  const [world, proxy] = [await startWorld({ start: false }), await startProxy()]
  Object.assign(world.env, { HTTP_PROXY: proxy.url, NO_PROXY: `example.com,${LOOPBACK}` })
  expect(await check(world)).toMatchObject({ exitCode: 0 })
  expect(proxy.read).toBe('')
  world.env.NO_PROXY = 'example.com'
  expect(await check(world)).toMatchObject({ exitCode: 0 })
  expect(proxy).toMatchObject({ forwarded: portsOf(world), tunnelled: new Set() })
})

test('a proxy that refuses the tunnel is named, and gets nothing in clear', async () => {
  const [world, proxy] = [await startWorld({ start: false }), await startProxy({ refuses: true })]
  await secure(world)
  world.env.HTTPS_PROXY = proxy.url
  const { exitCode, all } = await world.command('doctor')
  expect(all).toMatch(/Cannot reach the model .*the proxy answered 403/)
  expect([exitCode, proxy.tunnelled]).toEqual([1, portsOf(world)])
  expect(proxy.read).not.toMatch(/perm-sandbox|sk-sandbox/)
})
