import { existsSync } from 'node:fs'
import { messageOf, UsageError } from '../lib/errors.ts'
import { readText } from '../lib/files.ts'

/** A secret without the white space around it; a blank one is unset. */
export function tidySecret(text: string | undefined, source: string): string | undefined {
  const value = text?.trim()
  if (value && /[\r\n]/.test(value)) throw new UsageError(`${source} holds several lines. Leave only the secret in it.`)
  return value || undefined
}

/** The variable `name`, or else the file that `<name>_FILE` names, as it is now. */
export function readSecret(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const value = tidySecret(env[name], name)
  const file = env[`${name}_FILE`]
  return value ?? (file ? readSecretFile(file, `${name}_FILE`) : undefined)
}

/** `setting` is what named the file. */
export function readSecretFile(file: string, setting: string): string | undefined {
  try {
    return tidySecret(readText(file), file)
  } catch (error) {
    // The path stays out when there is no such file: it may be the secret itself, set under the wrong name.
    const problem = existsSync(file) ? messageOf(error) : 'There is no such file.'
    throw new UsageError(`Check ${setting}. ${problem}`)
  }
}
