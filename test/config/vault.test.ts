import { writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { Fault, UsageError } from '../../src/lib/errors.ts'
import { hasVault, startVault } from '../support/vault.ts'
import { open, tempFile } from './secrets-rig.ts'

const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 20 })

describe.skipIf(!hasVault).concurrent('secrets from a real Vault', () => {
  let vault: Awaited<ReturnType<typeof startVault>>
  beforeAll(async () => {
    vault = await startVault()
    await vault.api('sys/policy/reader', { policy: 'path "secret/data/*" { capabilities = ["read"] }' })
    await vault.api('sys/auth/approle', { type: 'approle' })
  })
  afterAll(() => vault.close())

  /** Stores a secret of the test's own, and gives the config that reads it. */
  async function stored(name, more = {}, values = { YOUTRACK_TOKEN: 'first-token' }) {
    await vault.write(values, name)
    return { url: vault.url, secret: `secret/${name}`, ...more }
  }
  const newToken = async (options = {}) =>
    (await vault.api('auth/token/create', { policies: ['reader'], ...options })).auth.client_token
  async function newRole(name, options = {}) {
    await vault.api(`auth/approle/role/${name}`, { token_policies: ['reader'], ...options })
    return {
      VAULT_ROLE_ID: (await vault.api(`auth/approle/role/${name}/role-id`)).data.role_id,
      VAULT_SECRET_ID: (await vault.api(`auth/approle/role/${name}/secret-id`, {})).data.secret_id,
    }
  }

  test('a token is renewed, and outlives its first lifetime', async (context) => {
    const secrets = await open(context, { VAULT_TOKEN: await newToken({ ttl: '5s' }) }, await stored('renewed'))
    await sleep(6000)
    await vault.write({ YOUTRACK_TOKEN: 'second-token' }, 'renewed')
    await until(() => secrets.get('YOUTRACK_TOKEN') === 'second-token')
    expect(secrets.states.filter(Boolean)).toEqual([])
  })

  test('AppRole logs in again when the token nears its maximum lifetime', async (context) => {
    const env = await newRole('short', { token_ttl: '4s', token_max_ttl: '5s' })
    const secrets = await open(context, env, await stored('short', { auth: 'approle' }))
    await sleep(6000)
    await vault.write({ YOUTRACK_TOKEN: 'second-token' }, 'short')
    await until(() => secrets.get('YOUTRACK_TOKEN') === 'second-token')
    expect(secrets.states.filter(Boolean)).toEqual([])
  })

  test('the environment comes first, then files, then Vault', async (context) => {
    const values = { YOUTRACK_TOKEN: 'vault-one', OPENAI_API_KEY: 'vault-two', webhook_token: ' v3\n', ADMIN_TOKEN: 42 }
    const env = { VAULT_TOKEN: vault.token, YOUTRACK_TOKEN: 'env', OPENAI_API_KEY_FILE: tempFile(context, 'file') }
    const { get, require, redact } = await open(context, env, await stored('team/order', {}, values))
    const names = ['YOUTRACK_TOKEN', 'OPENAI_API_KEY', 'WEBHOOK_TOKEN', 'ADMIN_TOKEN']
    expect(names.map((name) => get(name))).toEqual(['env', 'file', 'v3', '42'])
    expect(() => require('ALERT_URL')).toThrow('secret/team/order in Vault')
    expect(redact(`vault-one ${vault.token}`)).toBe('[secret] [secret]')
  })

  test('a mount may hold a slash, and a token with no right under it is told so', async (context) => {
    await vault.api('sys/mounts/teams/shop', { type: 'kv', options: { version: '2' } })
    await vault.api('sys/policy/shop', { policy: 'path "teams/shop/data/bots/triage" { capabilities = ["read"] }' })
    // A new mount refuses writes for a moment.
    await vi.waitFor(() => vault.api('teams/shop/data/bots/triage', { data: { GIT_TOKEN: 'from-the-mount' } }), 10_000)
    const config = { url: vault.url, secret: 'teams/shop/bots/triage' }
    const VAULT_TOKEN = await newToken({ policies: ['shop'], no_default_policy: true })
    expect((await open(context, { VAULT_TOKEN }, config)).get('GIT_TOKEN')).toBe('from-the-mount')
    await expect(open(context, { VAULT_TOKEN: await newToken() }, config)).rejects.toThrow(/policy.*holds a slash/)
  })

  test('a changed or removed key is seen at the next periodic read', async (context) => {
    const config = await stored('periodic', { refresh: '50ms' })
    const { get, redact } = await open(context, { VAULT_TOKEN: await newToken({ no_default_policy: true }) }, config)
    await vault.write({ ADMIN_TOKEN: 'second-token' }, 'periodic')
    await until(() => get('ADMIN_TOKEN'))
    expect(get('YOUTRACK_TOKEN')).toBeUndefined()
    expect(redact('first-token second-token')).toBe('[secret] [secret]')
  })

  test('a revoked token is replaced from its file', async (context) => {
    const token = await newToken()
    const file = tempFile(context, token)
    const { refresh, states } = await open(context, { VAULT_TOKEN_FILE: file }, await stored('revoked'))
    await vault.api('auth/token/revoke', { token })
    await refresh()
    writeFileSync(file, await newToken())
    await refresh()
    expect(states).toEqual([expect.objectContaining({ status: 403 }), undefined])
  })

  test('a bad secret ID is tried once, so the role is not locked when the right one comes', async (context) => {
    const { VAULT_ROLE_ID, VAULT_SECRET_ID } = await newRole('lockout')
    await vault.api('sys/auth/own', { type: 'approle' })
    await vault.api('auth/own/role/lockout', { token_policies: ['reader'] })
    await vault.api('auth/own/role/lockout/role-id', { role_id: VAULT_ROLE_ID })
    await vault.api('auth/own/role/lockout/custom-secret-id', { secret_id: VAULT_SECRET_ID })
    const file = tempFile(context, VAULT_SECRET_ID)
    const config = await stored('lockout', { auth: 'approle', authMount: 'own' })
    const { refresh, states } = await open(context, { VAULT_ROLE_ID, VAULT_SECRET_ID_FILE: file }, config)
    await vault.api('sys/leases/revoke-prefix/auth/own', {})
    writeFileSync(file, 'a-wrong-secret-id')
    for (let count = 0; count < 8; count++) await refresh()
    writeFileSync(file, VAULT_SECRET_ID)
    await refresh()
    expect(states.map((fault) => fault?.status)).toEqual([...Array(8).fill(400), undefined])
    expect(states[0].message).toContain('Check VAULT_ROLE_ID, VAULT_SECRET_ID')
  })

  test('the last good secrets stay while Vault is sealed or down', async (context) => {
    const own = await startVault()
    context.onTestFinished(own.close)
    await own.write({ YOUTRACK_TOKEN: 'first-token' })
    const { get, refresh, states } = await open(context, { VAULT_TOKEN: own.token }, { url: own.url })
    await own.seal()
    await refresh()
    expect(states[0]).toMatchObject({ blame: 'vault', transient: true, message: expect.stringContaining('is sealed') })
    expect(get('YOUTRACK_TOKEN')).toBe('first-token')
    await own.unseal()
    await own.write({ YOUTRACK_TOKEN: 'second-token' })
    await refresh()
    await own.close()
    await refresh()
    expect(states.slice(1)).toEqual([undefined, expect.any(Fault)])
    expect(get('YOUTRACK_TOKEN')).toBe('second-token')
  })

  test('each mistake at the start names its remedy, and no token', async (context) => {
    const config = await stored('mistakes')
    const failureOf = (VAULT_TOKEN, more = {}) => open(context, { VAULT_TOKEN }, { ...config, ...more }).catch((e) => e)
    const denied = await newToken({ policies: ['default'] })
    const cases = [
      [await failureOf('a-wrong-token'), /invalid token.*VAULT_TOKEN is valid/],
      [await failureOf(denied), /may read secret\/data\/mistakes/],
      [await failureOf(vault.token, { secret: 'secret/data/mistakes' }), /\(404\).*without data\//],
    ]
    for (const [error, message] of cases) {
      expect(error).toMatchObject({ blame: 'vault', transient: false, message: expect.stringMatching(message) })
      expect(inspect(error, { depth: null })).not.toMatch(new RegExp(`a-wrong-token|${denied}|${vault.token}`))
    }
    await vault.write({ YOUTRACK_TOKEN: { value: 'nested' } }, 'mistakes')
    expect(await failureOf(vault.token)).toEqual(
      new UsageError('YOUTRACK_TOKEN in Vault holds JSON. Store it as plain text.'),
    )
  })
})
