import { z } from 'zod'
import { Fault, UsageError } from '../lib/errors.ts'
import { readSecret, readSecretFile } from './secrets-env.ts'
import type { Redactor } from './secrets-redactor.ts'
import type { AskVault, VaultConfig } from './vault-client.ts'

export interface Lease {
  token: string
  /** 0 for a token that never expires. */
  ttlMs: number
  renewable: boolean
}

// Five bad logins, each within 15 minutes of the last, lock a role out, even for the right secret ID.
const AFTER_REFUSAL_MS = 20 * 60_000

export const authReply = z
  .object({ auth: z.object({ client_token: z.string(), lease_duration: z.number(), renewable: z.boolean() }) })
  .transform(({ auth }) => ({ token: auth.client_token, ttlMs: auth.lease_duration * 1000, renewable: auth.renewable }))
const lookupReply = z.object({ data: z.object({ ttl: z.number(), renewable: z.boolean().default(false) }) })

/** Credentials are read at each login, since their files rotate. */
export function vaultLogin(config: VaultConfig, env: NodeJS.ProcessEnv, ask: AskVault, redactor: Redactor) {
  let refusal: { credentials: string; fault: Fault; until: number } | undefined

  function needed(what: string, value: string | undefined): string {
    if (!value) throw new UsageError(`vault.auth is ${config.auth}, which needs ${what}.`)
    return value
  }
  function secret(what: string, value: string | undefined): string {
    redactor.add(value)
    return needed(what, value)
  }
  const variable = (name: string) => secret(`${name} or ${name}_FILE in the environment`, readSecret(env, name))

  async function lookUp(token: string): Promise<Lease> {
    try {
      const request = { purpose: 'look up its token', remedy: () => 'Check vault.url and VAULT_TOKEN.', token }
      const { data } = await ask({ ...request, path: 'auth/token/lookup-self', reply: lookupReply })
      return { token, ttlMs: data.ttl * 1000, renewable: data.renewable }
    } catch (error) {
      // A token without the default policy may read secrets, but not itself. A bad token fails at the read.
      if (error instanceof Fault && error.status === 403) return { token, ttlMs: 0, renewable: false }
      throw error
    }
  }

  async function exchange(body: object, remedy: string): Promise<Lease> {
    const credentials = JSON.stringify(body)
    if (refusal?.credentials === credentials && performance.now() < refusal.until) throw refusal.fault
    try {
      const path = `auth/${config.authMount ?? config.auth}/login`
      const lease = await ask({ purpose: 'log in', remedy: () => remedy, path, body, reply: authReply })
      redactor.add(lease.token)
      return lease
    } catch (fault) {
      if (fault instanceof Fault && fault.status === 400) {
        refusal = { credentials, fault, until: performance.now() + AFTER_REFUSAL_MS }
      }
      throw fault
    }
  }

  const methods: Record<VaultConfig['auth'], () => Promise<Lease>> = {
    token: () => lookUp(variable('VAULT_TOKEN')),
    approle: () =>
      exchange(
        { role_id: variable('VAULT_ROLE_ID'), secret_id: variable('VAULT_SECRET_ID') },
        'Check VAULT_ROLE_ID, VAULT_SECRET_ID and vault.authMount. Five bad logins lock a role for 15 minutes.',
      ),
    kubernetes: () =>
      exchange(
        {
          role: needed('vault.role in the config', config.role),
          jwt: secret('a token in vault.jwtFile', readSecretFile(config.jwtFile, 'vault.jwtFile')),
        },
        "Check vault.role, vault.authMount and that the role is bound to the pod's service account.",
      ),
  }
  return methods[config.auth]
}
