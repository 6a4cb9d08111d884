import nodeVault from 'node-vault'
import type { z } from 'zod'
import { Fault, messageOf } from '../lib/errors.ts'
import type { Config } from './schema.ts'

export type VaultConfig = NonNullable<Config['vault']>

export interface VaultRequest<T> {
  /** Completes "Vault refused to …". */
  purpose: string
  /** What to do about a refusal, by status. */
  remedy(status: number): string
  path: string
  token?: string
  /** With a body, the request is a POST. */
  body?: object
  reply: z.ZodType<T>
}

export type AskVault = <T>(request: VaultRequest<T>) => Promise<T>

const TIMEOUT_MS = 10_000
const LONGEST_QUOTE = 200
const CHECK_URL = 'Check that vault.url is the address of Vault itself.'

/** Every failure becomes a `Fault` made anew, since node-vault's errors hold the token. */
export function vaultClient({ url, namespace }: VaultConfig, redact: (text: string) => string): AskVault {
  const client = nodeVault({
    endpoint: url,
    ...(namespace && { namespace }),
    requestOptions: { timeout: TIMEOUT_MS },
    // Otherwise any VAULT_SKIP_VERIFY, even `false`, turns certificate checks off, and DEBUG=* prints the logins.
    ...{ rpDefaults: { strictSSL: true } },
    debug: () => {},
  })
  // It would fall back on VAULT_TOKEN, whatever the login method.
  client.token = ''

  const quote = (text: string) => redact(text).replace(/\s+/g, ' ').trim().slice(0, LONGEST_QUOTE)
  const fault = (text: string, transient: boolean, status?: number) =>
    new Fault('vault', `Vault at ${url} ${text}`, { transient, status })

  function explain(error: unknown, { purpose, remedy }: VaultRequest<unknown>): Fault {
    const { response, code } = error as Partial<nodeVault.ApiResponseError> & { code?: string }
    const said = quote(messageOf(error)) || code
    const status = response?.statusCode
    if (!status) {
      const advice = 'Check vault.url, the network and HTTPS_PROXY; for a private CA, set NODE_EXTRA_CA_CERTS.'
      return fault(`cannot be reached: ${said}. ${advice}`, true)
    }
    // 412: a standby has not caught up yet.
    if (status >= 500 || status === 429 || status === 412) {
      return fault(`is unavailable (${status}): ${said}. Check that it is unsealed and healthy.`, true, status)
    }
    return fault(`refused to ${purpose} (${status}): ${said}. ${remedy(status)}`, false, status)
  }

  return async (request) => {
    const path = request.path.split('/').filter(Boolean).map(encodeURIComponent).join('/')
    const options = { headers: request.token ? { 'X-Vault-Token': request.token } : {} }
    const sent = request.body ? client.write(path, request.body, options) : client.read(path, options)
    const reply = request.reply.safeParse(await sent.catch((error) => Promise.reject(explain(error, request))))
    if (reply.success) return reply.data
    throw fault(`gave an unexpected reply when asked to ${request.purpose}. ${CHECK_URL}`, false)
  }
}
