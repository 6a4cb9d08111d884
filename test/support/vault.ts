import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { freePort } from './free-port.ts'

const ROOT_TOKEN = 'test-root-token'

/** For `describe.skipIf(!hasVault)`. */
export const hasVault = process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, 'vault')))
if (!hasVault) process.stderr.write('Skipping the Vault tests: vault is not on the PATH.\n')

/** A `vault server -dev` on loopback. `write(values)` replaces the KV v2 secret `secret/issue-triage`. */
export async function startVault(triesLeft = 3) {
  const address = `127.0.0.1:${await freePort()}`
  const url = `http://${address}`
  const flags = ['-dev', '-dev-no-store-token', `-dev-root-token-id=${ROOT_TOKEN}`, `-dev-listen-address=${address}`]
  const server = execa('vault', ['server', ...flags], { reject: false })
  let output = ''
  server.stdout.on('data', (chunk) => {
    output += chunk
  })

  /** A request as root: a POST if it has a body. */
  async function api(path, body) {
    const reply = await fetch(`${url}/v1/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { 'x-vault-token': ROOT_TOKEN },
      body: JSON.stringify(body),
    })
    if (!reply.ok) throw new Error(`${path}: ${reply.status} ${await reply.text()}`)
    return reply.status === 204 ? undefined : reply.json()
  }
  const write = (values, name = 'issue-triage') => api(`secret/data/${name}`, { data: values })
  const unsealKey = () => output.match(/Unseal Key: ([\w+/=]+)/)?.[1]

  while (!unsealKey() || !(await write({}).catch(() => false))) {
    if (server.exitCode !== null) {
      // Vault also takes the next port up, which may be in use.
      if (triesLeft > 1) return startVault(triesLeft - 1)
      throw new Error(`Vault did not start: ${(await server).stderr}`)
    }
    await sleep(50)
  }
  return {
    url,
    token: ROOT_TOKEN,
    api,
    write,
    seal: () => api('sys/seal', {}),
    unseal: () => api('sys/unseal', { key: unsealKey() }),
    async close() {
      server.kill('SIGKILL')
      await server
    },
  }
}
