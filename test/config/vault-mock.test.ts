import { writeFileSync } from 'node:fs'
import { inspect } from 'node:util'
import { expect, test, vi } from 'vitest'
import { Fault, UsageError } from '../../src/lib/errors.ts'
import { freePort } from '../support/free-port.ts'
import { mockVault, open, tempFile } from './secrets-rig.ts'

const SECRET = [200, { data: { data: { YOUTRACK_TOKEN: 'from-vault' } } }]
const APPROLE = { VAULT_ROLE_ID: 'the-role-id', VAULT_SECRET_ID: 'the-secret-id' }
const loggedIn = (token) => [200, { auth: { client_token: token, lease_duration: 3600, renewable: true } }]

test.for([
  [{ auth: 'token' }, {}, 'VAULT_TOKEN or VAULT_TOKEN_FILE'],
  [{ auth: 'approle' }, { VAULT_ROLE_ID: 'the-role-id' }, 'VAULT_SECRET_ID'],
  [{ auth: 'kubernetes' }, {}, 'vault.role'],
  [{ auth: 'kubernetes', role: 'triage', jwtFile: 'no-such-file' }, {}, 'vault.jwtFile'],
])('a missing credential is a usage error, before any request: %j', async ([settings, env, named], context) => {
  const { url, requests } = await mockVault(context, () => SECRET)
  const error = await open(context, env, { url, ...settings }).catch((error) => error)
  expect(error).toBeInstanceOf(UsageError)
  expect(error.message).toContain(named)
  expect(requests).toEqual([])
})

test('an unreachable Vault is named, with the remedy and no credential', async (context) => {
  const url = `http://127.0.0.1:${await freePort()}`
  const error = await open(context, APPROLE, { url, auth: 'approle' }).catch((error) => error)
  expect(error).toBeInstanceOf(Fault)
  expect(error).toMatchObject({ blame: 'vault', transient: true })
  expect(error.message).toMatch(`Vault at ${url} cannot be reached`)
  expect(error.message).toMatch('Check vault.url')
  expect(inspect(error, { depth: null })).not.toContain('the-secret-id')
})

test.for([
  [[200, '<html>Sign in</html>'], 'the address of Vault itself'],
  [[400, { errors: ['invalid secret_id "the-secret-id"'] }], 'invalid secret_id "[secret]"'],
])('an odd reply to a login is explained: %j', async ([reply, message], context) => {
  const { url } = await mockVault(context, () => reply)
  await expect(open(context, APPROLE, { url, auth: 'approle' })).rejects.toThrow(message)
})

test("Kubernetes logs in with the pod's current token, once for all who wait", async (context) => {
  vi.stubEnv('VAULT_TOKEN', 'a-stray-token')
  context.onTestFinished(() => void vi.unstubAllEnvs())
  let valid = 'hvs.first-login'
  const { url, requests } = await mockVault(context, ({ path, headers }) => {
    if (path.endsWith('/login')) return loggedIn(valid)
    return headers['x-vault-token'] === valid ? SECRET : [403, { errors: ['permission denied'] }]
  })
  const jwtFile = tempFile(context, 'first.pod.jwt\n')
  const secrets = await open(context, {}, { url, auth: 'kubernetes', role: 'triage', jwtFile, namespace: 'team' })
  expect(secrets.get('YOUTRACK_TOKEN')).toBe('from-vault')

  valid = 'hvs.second-login'
  writeFileSync(jwtFile, 'second.pod.jwt')
  await Promise.all(Array.from({ length: 20 }, secrets.refresh))
  const [login, read] = ['/v1/auth/kubernetes/login', '/v1/secret/data/issue-triage']
  expect(requests.map(({ path, headers, body }) => [path, headers['x-vault-token'], body])).toEqual([
    [login, undefined, { role: 'triage', jwt: 'first.pod.jwt' }],
    [read, 'hvs.first-login', null],
    [read, 'hvs.first-login', null],
    [login, undefined, { role: 'triage', jwt: 'second.pod.jwt' }],
    [read, 'hvs.second-login', null],
  ])
  expect(requests.every(({ headers }) => headers['x-vault-namespace'] === 'team')).toBe(true)
  expect(secrets.states).toEqual([undefined])
  expect(secrets.redact('hvs.first-login hvs.second-login first.pod.jwt')).toBe('[secret] [secret] [secret]')
})
