import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { parseConfig } from '../../src/config/load.ts'
import { MIRROR_LIMITS, Mirror } from '../../src/git/mirror.ts'
import { listFiles } from '../../src/git/objects.ts'
import { packageFile } from '../../src/lib/files.ts'
import { createFixtures, filesHolding } from './support.ts'

const { folder, makeRepository } = createFixtures()
const HOUR = 3_600_000
const TOKEN = 'made-up-token-for-tests'

function mirrorOf(url, { limits = {}, ...options } = {}) {
  const closing = new AbortController()
  const defaults = { folder: folder(), branch: undefined, token: () => undefined, signal: closing.signal }
  const mirror = new Mirror({ ...defaults, url, limits: { ...MIRROR_LIMITS, ...limits }, ...options })
  onTestFinished(() => {
    closing.abort()
    return mirror.settled()
  })
  return mirror
}

/** Serves a repository as plain files, unless `intercept` takes the request and returns true. */
async function serveFiles(repo, intercept = () => false) {
  repo.git('update-server-info')
  const requests = []
  const server = createServer((request, reply) => {
    requests.push(request)
    if (intercept(request, reply)) return
    const file = join(repo.dir, '.git', new URL(request.url, 'http://host').pathname.replace('/shop.git', ''))
    if (existsSync(file)) reply.end(readFileSync(file))
    else reply.writeHead(404).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${server.address().port}/shop.git`, requests, server }
}

const askForLogin = (reply) => reply.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end()
const shop = makeRepository({ 'a.ts': 'one' })

test('the branch is fetched at most every refresh, by all who share the folder, and follows a forced push', async () => {
  const repo = makeRepository({ 'a.ts': 'one' })
  repo.git('branch', 'release')
  const shared = { folder: folder() }
  const second = repo.commit({ 'a.ts': 'two' })
  const [one, other] = [mirrorOf(repo.dir, shared), mirrorOf(repo.dir, shared)]
  const commitsOf = async (...results) => (await Promise.all(results)).map(({ commit }) => commit)
  const release = mirrorOf(repo.dir, { ...shared, branch: 'release' })
  expect(await commitsOf(one.latest(HOUR), other.latest(HOUR), release.latest(HOUR))).toEqual([
    second,
    second,
    repo.first,
  ])

  repo.git('reset', '--hard', repo.first)
  expect(await commitsOf(one.latest(HOUR), other.latest(HOUR))).toEqual([second, second])
  expect(await commitsOf(one.latest(0))).toEqual([repo.first])
})

test('when a fetch fails the last commit serves, and leftover locks or a damaged mirror are mended', async () => {
  const repo = makeRepository({ 'a.ts': 'one' })
  const mirror = mirrorOf(repo.dir)
  const { gitDir } = await mirror.latest(0)
  renameSync(repo.dir, `${repo.dir}-away`)
  expect(await mirror.latest(0)).toMatchObject({
    commit: repo.first,
    failure: expect.stringContaining('no git repository'),
  })
  renameSync(`${repo.dir}-away`, repo.dir)

  const commit = repo.commit({ 'a.ts': 'two' })
  for (const lock of ['shallow.lock', 'config.lock', 'refs/mirror/tip.lock']) writeFileSync(join(gitDir, lock), '')
  expect(await mirror.latest(0)).toEqual({ gitDir, commit, failure: undefined })
  rmSync(join(gitDir, 'objects/pack'), { recursive: true })
  expect(await mirror.latest(HOUR)).toEqual({ gitDir, commit, failure: undefined })

  const packs = join(gitDir, 'objects/pack')
  const older = readdirSync(packs)
  repo.commit({ 'b.ts': 'three' })
  await mirror.latest(0)
  for (const name of older) rmSync(join(packs, name))
  repo.commit({ 'b.ts': 'four' })
  const last = await mirror.latest(0)
  expect(last.failure).toBeUndefined()
  expect((await listFiles(last)).map(({ bytes }) => bytes)).toEqual([3, 4])
})

test('kill -9 during the first fetch leaves nothing in the way of the next', async () => {
  let isStalled = true
  const { url, server } = await serveFiles(shop, () => isStalled)
  const shared = { folder: folder() }
  const script = `import { MIRROR_LIMITS as limits, Mirror } from '${packageFile('dist/git/mirror.js')}'
    const options = ${JSON.stringify({ ...shared, url })}
    await new Mirror({ ...options, limits, token() {}, signal: new AbortController().signal }).latest(0)`
  const child = spawn(process.execPath, ['--input-type=module', '--eval', script])
  await once(server, 'request')
  child.kill('SIGKILL')
  await once(child, 'exit')
  isStalled = false
  expect((await mirrorOf(url, shared).latest(HOUR)).commit).toBe(shop.first)
})

test('a server that hangs is given up on, is not tried at every call, and holds up no one who has a mirror', async () => {
  let isStalled = true
  const { url, requests } = await serveFiles(shop, () => isStalled)
  const impatient = mirrorOf(url, { limits: { timeoutMs: 300 } })
  await expect(impatient.latest(HOUR)).rejects.toThrow('took more than 0.3 seconds')
  const tries = requests.length
  isStalled = false
  await expect(impatient.latest(HOUR)).rejects.toThrow('took more than')
  expect(requests).toHaveLength(tries)

  const mirror = mirrorOf(url, { limits: { patienceMs: 50 } })
  await mirror.latest(1)
  isStalled = true
  expect(await mirror.latest(1)).toMatchObject({
    commit: shop.first,
    failure: expect.stringContaining('still running'),
  })
})

test("the token goes to the repository's origin when it asks, and not to a redirect or the user's credential store", async () => {
  const home = folder()
  writeFileSync(join(home, 'config'), `[credential]\nhelper = store --file ${join(home, 'saved')}\n`)
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(home, 'config'))
  onTestFinished(() => vi.unstubAllEnvs())
  const login = `Basic ${btoa(`x-access-token:${TOKEN}`)}`
  const guarded = await serveFiles(shop, ({ headers }, reply) => headers.authorization !== login && askForLogin(reply))
  const options = { folder: home, token: () => TOKEN }
  expect((await mirrorOf(guarded.url, options).latest(HOUR)).commit).toBe(shop.first)
  expect(filesHolding(home, TOKEN)).toEqual([])

  guarded.requests.length = 0
  const moved = await serveFiles(shop, ({ url, headers }, reply) =>
    headers.authorization
      ? reply.writeHead(302, { location: new URL(url, guarded.url).href }).end()
      : askForLogin(reply),
  )
  const movedAtOnce = await serveFiles(shop, ({ url }, reply) =>
    reply.writeHead(302, { location: new URL(url, guarded.url).href }).end(),
  )
  for (const { url } of [moved, movedAtOnce])
    await expect(mirrorOf(url, options).latest(HOUR)).rejects.toThrow('GIT_TOKEN')
  expect(guarded.requests.length).toBeGreaterThan(1)
  expect(guarded.requests.filter(({ headers }) => headers.authorization)).toEqual([])
})

test('a wrong URL or branch is named, and is never an option or a command', async () => {
  const outside = folder()
  const command = `touch ${join(outside, 'ran')}`
  const empty = makeRepository({})
  empty.git('update-ref', '-d', 'HEAD')
  const cases = [
    [`--upload-pack=${command}`, undefined, 'address is not allowed'],
    [`ext::${command}`, undefined, 'address is not allowed'],
    [shop.dir, `--upload-pack=${join(outside, 'ran')}`, 'has no branch'],
    [shop.dir, 'main:refs/heads/other', 'not a branch name'],
    [shop.dir, 'release', 'has no branch "release"'],
    [empty.dir, undefined, 'no commit on its default branch'],
    [outside, undefined, 'no git repository'],
    ['http://ann:made-up@127.0.0.1/shop.git', undefined, 'leave the password or token out'],
  ]
  for (const [url, branch, reason] of cases)
    await expect(mirrorOf(url, { branch }).latest(HOUR)).rejects.toThrow(reason)
  expect(readdirSync(outside)).toEqual([])

  vi.stubEnv('PATH', outside)
  onTestFinished(() => vi.unstubAllEnvs())
  await expect(mirrorOf(shop.dir).latest(HOUR)).rejects.toThrow('Git is not installed')
})

test('a download past the limit is stopped and removed', async () => {
  const repo = makeRepository({ 'data.bin': randomBytes(2 ** 20) })
  repo.git('repack', '-adq')
  const { url } = await serveFiles(repo, (request, reply) => {
    if (!request.url.endsWith('.pack')) return false
    reply.write(randomBytes(2 ** 20))
    return true
  })
  const shared = { folder: folder() }
  const mirror = mirrorOf(url, { ...shared, limits: { mostBytes: 2 ** 19 } })
  await expect(mirror.latest(HOUR)).rejects.toThrow('too large: the download passed 0.5 MB')
  expect(readdirSync(shared.folder, { recursive: true }).filter((name) => /\.pack/.test(name))).toEqual([])
})

test('an old commit is found by a URL, also in short', async () => {
  const repo = makeRepository({ 'a.ts': 'one' })
  repo.commit({ 'a.ts': 'two' })
  const mirror = mirrorOf(`file://${repo.dir}`)
  expect((await mirror.at(repo.first.slice(0, 10))).commit).toBe(repo.first)
  await expect(mirror.at('--all')).rejects.toThrow('has no commit "--all"')
})

test('in the config, a path starts at the file, a URL stays, and a secret in it is refused unquoted', () => {
  const urlsOf = (...urls) => {
    const values = { projects: { DEMO: { repository: urls.map((url) => ({ url })) } } }
    return parseConfig(values, '/etc/triage/config.yaml').projects.DEMO.repository.map(({ url }) => url)
  }
  const remote = ['git@example.com:team/shop.git', 'https://ann@example.com:8443/shop.git']
  expect(urlsOf('../shop', '~/shop', ...remote)).toEqual(['/etc/shop', join(homedir(), 'shop'), ...remote])
  expect(() => urlsOf('https://ann:made-up@example.com/shop.git')).toThrow(/^(?!.*made-up).*url: leave the password/s)
})
