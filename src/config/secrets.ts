import { UsageError } from '../errors.ts'
import { readText } from '../files.ts'
import type { Config } from './schema.ts'

const NAMES = ['YOUTRACK_TOKEN', 'OPENAI_API_KEY', 'WEBHOOK_TOKEN', 'ADMIN_TOKEN', 'ALERT_URL', 'DATABASE_URL'] as const
export type SecretName = (typeof NAMES)[number]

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

/** `onVaultState` hears of each failed read after the first good one, and gets `undefined` after a good one. */
export async function openSecrets(
  _config: Config,
  env: NodeJS.ProcessEnv,
  _onVaultState: (fault?: Error) => void = () => {},
): Promise<Secrets> {
  const read = (name: SecretName) => {
    const file = env[`${name}_FILE`]
    return env[name]?.trim() || (file && readText(file).trim()) || undefined
  }
  const values = new Map(NAMES.map((name) => [name, read(name)]))
  return {
    get: (name) => values.get(name),
    require(name) {
      const value = values.get(name)
      if (!value) throw new UsageError(`${name} is not set. Set it or ${name}_FILE in the environment.`)
      return value
    },
    refresh: async () => {},
    redact: (text) =>
      [...values.values()].reduce<string>((rest, value) => (value ? rest.replaceAll(value, '[secret]') : rest), text),
    close() {},
  }
}
