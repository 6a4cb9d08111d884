import { randomBytes } from 'node:crypto'
import { chownSync, copyFileSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { freePort } from './free-port.ts'

const USER = 'owner'
const NOBODY = 65534
const installed = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'gitea'))
  .find(existsSync)

/** For `describe.skipIf(!hasGitea)`. */
export const hasGitea = Boolean(installed)
if (!hasGitea) process.stderr.write('Skipping the Gitea tests: gitea is not on the PATH.\n')

const settings = (home, port) => `WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
JWT_SIGNING_ALGORITHM = HS256
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

/** A Gitea on loopback, with one user whose `token` may do everything. */
export async function startGitea() {
  const home = mkdtempSync(join(tmpdir(), 'gitea-'))
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const config = join(home, 'app.ini')
  writeFileSync(config, settings(home, port))
  // Gitea refuses to run as root, and another user may not reach the folder where root installed it.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {}
  const program = user.uid ? join(home, 'gitea') : installed
  if (user.uid) {
    copyFileSync(installed, program)
    for (const path of [home, config]) chownSync(path, user.uid, user.gid)
  }
  const env = { HOME: home, USER: user.uid ? 'nobody' : process.env.USER }
  const gitea = (args, options?) =>
    execa(program, ['--config', config, '--work-path', home, ...args], { cwd: home, env, ...user, ...options })

  const server = gitea(['web'], { reject: false })
  while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`Gitea did not start: ${(await server).stdout}`)
    await sleep(100)
  }
  const password = randomBytes(16).toString('hex')
  const account = ['--username', USER, '--password', password, '--email', `${USER}@example.com`]
  const created = await gitea(['admin', 'user', 'create', ...account, '--must-change-password=false', '--access-token'])
  const token = /[0-9a-f]{40}/.exec(created.stdout)[0]

  /** A request as the user: a POST if it has a body. */
  async function api(path, body?) {
    const reply = await fetch(`${url}/api/v1/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `token ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    })
    if (!reply.ok) throw new Error(`${path}: ${reply.status} ${await reply.text()}`)
    return reply.json()
  }

  return {
    url,
    user: USER,
    token,
    api,
    /** An empty private repository. `pushUrl` holds the token. */
    async createRepository(name) {
      const { clone_url } = await api('user/repos', { name, private: true, default_branch: 'main' })
      return { url: clone_url, pushUrl: clone_url.replace('//', `//${USER}:${token}@`) }
    },
    async close() {
      server.kill('SIGKILL')
      await server
      rmSync(home, { recursive: true, force: true, maxRetries: 3 })
    },
  }
}
