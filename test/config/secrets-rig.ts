import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { parseConfig } from '../../src/config/load.ts'
import { openSecrets } from '../../src/config/secrets.ts'

/** Opens the secrets for one test. `states` collects what `onVaultState` hears. */
export async function open({ onTestFinished }, env, vault?) {
  const states = []
  const secrets = await openSecrets(parseConfig({ vault }), env, (fault) => states.push(fault))
  onTestFinished(secrets.close)
  return { ...secrets, states }
}

export function tempFile({ onTestFinished }, content) {
  const folder = mkdtempSync(join(tmpdir(), 'triage-secret-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const file = join(folder, 'secret')
  writeFileSync(file, content)
  return file
}

/** A stand-in for Vault. `answer` gives `[status, body]` for each request. */
export async function mockVault({ onTestFinished }, answer) {
  const requests = []
  const server = createServer(async (request, response) => {
    const seen = { path: request.url, headers: request.headers, body: JSON.parse((await text(request)) || 'null') }
    requests.push(seen)
    const [status, body] = answer(seen)
    response.writeHead(status).end(JSON.stringify(body))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server }
}
