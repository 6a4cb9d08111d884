import { z } from 'zod'
import { Fault } from '../lib/errors.ts'
import type { Redactor } from './secrets-redactor.ts'
import { type AskVault, type VaultConfig, vaultClient } from './vault-client.ts'
import { authReply, type Lease, vaultLogin } from './vault-login.ts'

const SHORTEST_WAIT_MS = 500
const secretReply = z.object({ data: z.object({ data: z.record(z.string(), z.unknown()) }) })
const mountReply = z.object({ data: z.object({ path: z.string() }) })

interface Session extends Lease {
  /** By `performance.now()`, which does not jump when the machine's clock is set. */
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
  #dataPath: string | undefined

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
    const leftMs = (this.#session?.expiresAt ?? 0) - performance.now()
    return leftMs > 0 ? Math.max(leftMs / 2, SHORTEST_WAIT_MS) : Number.POSITIVE_INFINITY
  }

  /** The token, renewed once a third of its life has passed, or nothing if it is time for a new login. */
  async #keepAlive({ token, ttlMs, renewable, expiresAt, firstTtlMs }: Session): Promise<string | undefined> {
    if (expiresAt - performance.now() > (ttlMs * 2) / 3) return token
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
    this.#session = { ...lease, firstTtlMs, expiresAt: firstTtlMs ? performance.now() + lease.ttlMs : Infinity }
  }

  async #fetch(token: string): Promise<Record<string, unknown>> {
    const { secret, auth } = this.#config
    const path = this.#dataPath ?? (await this.#findDataPath(token))
    const mountHint = secret.split('/').length > 2 ? ' If the mount holds a slash, data/ comes after all of it.' : ''
    const remedy = (status: number) =>
      status === 403
        ? `Check that ${auth === 'token' ? 'VAULT_TOKEN is valid and' : 'the role'} has a policy that may read ${path}.${mountHint}`
        : 'Check that vault.secret is the mount/path of a KV version 2 secret, without data/, and is not deleted.'
    const { data } = await this.#ask({ purpose: `read ${secret}`, remedy, path, token, reply: secretReply })
    this.#dataPath = path
    return data.data
  }

  /** The API wants `data/` after the mount, and a mount may hold slashes. As `vault kv get` does, this asks Vault. */
  async #findDataPath(token: string): Promise<string> {
    const segments = this.#config.secret.split('/').filter(Boolean)
    const mountLength = segments.length > 2 ? await this.#countMountSegments(token) : 1
    return segments.toSpliced(mountLength, 0, 'data').join('/')
  }

  async #countMountSegments(token: string): Promise<number> {
    const path = `sys/internal/ui/mounts/${this.#config.secret}`
    try {
      const { data } = await this.#ask({ purpose: 'name the mount', remedy: () => '', path, token, reply: mountReply })
      return data.path.split('/').filter(Boolean).length
    } catch (error) {
      // Vault tells only a token that has some right under the mount. The read then fails too, with a better remedy.
      if (error instanceof Fault && !error.transient) return 1
      throw error
    }
  }
}
