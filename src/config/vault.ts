import { z } from 'zod'
import { Fault } from '../lib/errors.ts'
import type { Redactor } from './secrets-redactor.ts'
import { type AskVault, type VaultConfig, vaultClient } from './vault-client.ts'
import { authReply, type Lease, vaultLogin } from './vault-login.ts'

const SHORTEST_WAIT_MS = 500
const secretReply = z.object({ data: z.object({ data: z.record(z.string(), z.unknown()) }) })

interface Session extends Lease {
  expiresAt: number
  /** The lifetime that the login gave. */
  firstTtlMs: number
}

/**
 * One KV v2 secret. Reading it also keeps the token alive: node-vault's own renewal gives up at the first failure
 * and never logs in again. Callers read one at a time.
 */
export class VaultSecret {
  readonly #config: VaultConfig
  readonly #ask: AskVault
  readonly #login: () => Promise<Lease>
  #session: Session | undefined

  constructor(config: VaultConfig, env: NodeJS.ProcessEnv, redactor: Redactor) {
    this.#config = config
    this.#ask = vaultClient(config, redactor.redact)
    this.#login = vaultLogin(config, env, this.#ask, redactor)
  }

  async read(): Promise<Record<string, unknown>> {
    if (this.#session) {
      try {
        const token = await this.#keepAlive(this.#session)
        if (token) return await this.#fetch(token)
      } catch (error) {
        // The token was revoked, or its role has other policies now.
        if (!(error instanceof Fault && error.status === 403)) throw error
      }
    }
    const lease = await this.#login()
    this.#keep(lease, lease.ttlMs)
    return this.#fetch(lease.token)
  }

  /** How soon the next read must come for the token to live on. */
  nextReadInMs(): number {
    const leftMs = (this.#session?.expiresAt ?? 0) - Date.now()
    return leftMs > 0 ? Math.max(leftMs / 2, SHORTEST_WAIT_MS) : Number.POSITIVE_INFINITY
  }

  /** The token, renewed once a third of its life has passed, or nothing if it is time for a new login. */
  async #keepAlive({ token, ttlMs, renewable, expiresAt, firstTtlMs }: Session): Promise<string | undefined> {
    if (expiresAt - Date.now() > (ttlMs * 2) / 3) return token
    if (!renewable) return undefined
    const request = { purpose: 'renew its token', remedy: () => 'Check the policies of the token.', token }
    const lease = await this.#ask({ ...request, path: 'auth/token/renew-self', body: {}, reply: authReply }).catch(
      (fault: Fault) => (fault.transient ? Promise.reject(fault) : undefined),
    )
    if (!lease) return undefined
    this.#keep(lease, firstTtlMs)
    // Renewals shrink as the token nears its maximum lifetime.
    return lease.ttlMs > firstTtlMs / 2 ? token : undefined
  }

  #keep(lease: Lease, firstTtlMs: number): void {
    this.#session = { ...lease, firstTtlMs, expiresAt: firstTtlMs ? Date.now() + lease.ttlMs : Infinity }
  }

  async #fetch(token: string): Promise<Record<string, unknown>> {
    const { secret, auth } = this.#config
    const path = secret.replace('/', '/data/')
    const remedy = (status: number) =>
      status === 403
        ? `Check that ${auth === 'token' ? 'VAULT_TOKEN is valid and' : 'the role'} has a policy that may read ${path}.`
        : 'Check that vault.secret is the mount/path of a KV version 2 secret, without data/, and is not deleted.'
    return (await this.#ask({ purpose: `read ${secret}`, remedy, path, token, reply: secretReply })).data.data
  }
}
