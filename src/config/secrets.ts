import { UsageError } from '../lib/errors.ts'
import type { Config } from './schema.ts'
import { readSecret, tidySecret } from './secrets-env.ts'
import { Redactor } from './secrets-redactor.ts'

const NAMES = [
  'YOUTRACK_TOKEN',
  'OPENAI_API_KEY',
  'WEBHOOK_TOKEN',
  'ADMIN_TOKEN',
  'ALERT_URL',
  'DATABASE_URL',
  'GIT_TOKEN',
] as const
export type SecretName = (typeof NAMES)[number]
type Values = Map<SecretName, string | undefined>

const REREAD_WITHOUT_VAULT_MS = 300_000

export interface Secrets {
  /** The current value. Ask at each use, since it may rotate. */
  get(name: SecretName): string | undefined
  /** The same, or a `UsageError` that says where to set it. */
  require(name: SecretName): string
  /** Reads the sources again, as after a 401. It never throws: the last good values stay. */
  refresh(): Promise<void>
  /** Blanks out every secret that this process has seen. */
  redact(text: string): string
  close(): void
}

/** The secrets at one moment, as plain data. */
export interface SecretsSnapshot {
  values: Values
  /** All that must be blanked out: also rotated secrets, and Vault's own. */
  seen: string[]
}

/** The secrets, in the thread that reads their sources. */
export interface OpenSecrets extends Secrets {
  snapshot(): SecretsSnapshot
  /** Calls `listener` after each later read of the sources. */
  onRead(listener: () => void): void
}

/** `onVaultState` hears of each failed read after the first good one, and gets `undefined` after a good one. */
export async function openSecrets(
  config: Config,
  env: NodeJS.ProcessEnv,
  onVaultState: (fault?: Error) => void = () => {},
): Promise<OpenSecrets> {
  const redactor = new Redactor()
  const remember = (values: Values) => {
    for (const value of values.values()) redactor.add(value)
    return values
  }
  let local = remember(valuesOf((name) => readSecret(env, name)))
  const vault = config.vault && new (await import('./vault.ts')).VaultSecret(config.vault, env, redactor)
  const readVault = async () => vault && remember(pickSecrets(await vault.read()))
  let remote = await readVault()
  const listeners: (() => void)[] = []

  async function reread(): Promise<void> {
    local = remember(valuesOf((name) => readAgain(env, name) ?? local.get(name)))
    let fault: Error | undefined
    try {
      remote = await readVault()
    } catch (error) {
      fault = error as Error
    }
    for (const listener of listeners) listener()
    if (vault) onVaultState(fault)
  }
  const periodMs = config.vault?.refresh ?? REREAD_WITHOUT_VAULT_MS
  const { run, stop } = repeat(reread, () => Math.min(periodMs, vault?.nextReadInMs() ?? periodMs))

  const get = (name: SecretName) => local.get(name) ?? remote?.get(name)
  return {
    get,
    require: (name) => requireSecret(config, name, get(name)),
    refresh: run,
    redact: redactor.redact,
    close: stop,
    snapshot: () => ({ values: valuesOf(get), seen: redactor.seen() }),
    onRead: (listener) => void listeners.push(listener),
  }
}

export function requireSecret(config: Config, name: SecretName, value: string | undefined): string {
  if (value) return value
  const orVault = config.vault ? `, or add that key to ${config.vault.secret} in Vault` : ''
  throw new UsageError(`${name} is not set. Set it or ${name}_FILE in the environment${orVault}.`)
}

const valuesOf = (read: (name: SecretName) => string | undefined): Values =>
  new Map(NAMES.map((name) => [name, read(name)]))

/** A file may be missing or empty for a moment while it is replaced. */
function readAgain(env: NodeJS.ProcessEnv, name: SecretName): string | undefined {
  try {
    return readSecret(env, name)
  } catch {
    return undefined
  }
}

/** Our keys of a Vault secret, in any letter case. */
function pickSecrets(data: Record<string, unknown>): Values {
  return valuesOf((name) => {
    const value = data[name] ?? Object.entries(data).find(([key]) => key.toUpperCase() === name)?.[1] ?? ''
    if (typeof value === 'object') throw new UsageError(`${name} in Vault holds JSON. Store it as plain text.`)
    return tidySecret(String(value), `${name} in Vault`)
  })
}

/** Runs `work` after each delay and on demand, never twice at once. The timer doesn't keep the process alive. */
function repeat(work: () => Promise<void>, delayMs: () => number) {
  let running: Promise<void> | undefined
  let timer: NodeJS.Timeout | undefined
  let stopped = false
  function arm(): void {
    running = undefined
    clearTimeout(timer)
    if (!stopped) timer = setTimeout(run, delayMs()).unref()
  }
  function run(): Promise<void> {
    running ??= work().finally(arm)
    return running
  }
  function stop(): void {
    stopped = true
    clearTimeout(timer)
  }
  arm()
  return { run, stop }
}
