import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, resolve } from 'node:path'
import { closest, distance } from 'fastest-levenshtein'
import { parse } from 'yaml'
import { z } from 'zod'
import { messageOf, UsageError } from '../lib/errors.ts'
import { readText } from '../lib/files.ts'
import { DEFAULT_CONFIG_FILE } from './default-file.ts'
import { isLocalPath } from './repository-schema.ts'
import { type Config, configSchema } from './schema.ts'

/** Reads the config. With no `--config` and no file at the default place, every key has its default. */
export function loadConfig(file: string = DEFAULT_CONFIG_FILE): Config {
  if (file === DEFAULT_CONFIG_FILE && !existsSync(file)) return parseConfig({})
  return parseConfig(readYaml(file), file)
}

/** Checks config values. Relative paths start at `file`, and each `notesFile` is read into `notes`. */
export function parseConfig(values: unknown, file: string = DEFAULT_CONFIG_FILE): Config {
  const { data: config, error } = check(values)
  if (error) throw new UsageError([`${file} has a mistake:`, ...error.issues.flatMap(explain)].join('\n  '))
  const folder = dirname(file)
  for (const project of Object.values(config.projects)) {
    for (const repository of project.repository) repository.url = resolveRepositoryUrl(repository.url, folder)
    if (!project.notesFile) continue
    project.notes = [project.notes, readText(resolve(folder, project.notesFile))].filter(Boolean).join('\n\n')
  }
  const hasConfigFile = holdsValue(values)
  return { ...config, model: { ...config.model, hasConfigFile }, dataDir: resolve(folder, config.dataDir) }
}

/** A key with nothing after it reads as null. An empty map, as in `DEMO: {}`, is a value. */
const holdsValue = (map: unknown): boolean =>
  Object.values(map ?? {}).some(
    (value) => value !== null && (typeof value !== 'object' || Object.keys(value).length === 0 || holdsValue(value)),
  )

/** Makes a path absolute, and leaves a URL as it is. */
export function resolveRepositoryUrl(url: string, folder: string): string {
  if (!isLocalPath(url)) return url
  return url.startsWith('~/') ? resolve(homedir(), url.slice(2)) : resolve(folder, url)
}

/** How to mend the first wrong value, if there is one. */
export const mistakeIn = (values: unknown): string | undefined => check(values).error?.issues[0]?.message

const check = (values: unknown) => configSchema.safeParse(values, { error: hintFor })

function readYaml(file: string): unknown {
  const text = readText(file)
  try {
    return parse(text, { merge: true, logLevel: 'error' })
  } catch (error) {
    // The later lines of the message quote the file, which may hold a secret by mistake.
    throw new UsageError(`${file} is not valid YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '')}`)
  }
}

const TYPE_HINTS: Record<string, string> = {
  boolean: 'write true or false',
  number: 'write a number, with no quotes, unit or thousands separator',
  int: 'write a whole number',
  string: 'write text, in quotes if it looks like a number or holds a colon',
  array: 'write a list, such as [one, two]',
  object: 'write keys with values, such as `name: value`, each on an indented line',
  record: 'write names, each with its keys, on indented lines',
}

/** Zod's own messages say what is wrong, but not what to write. */
function hintFor(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') return TYPE_HINTS[issue.expected]
  if (issue.code === 'invalid_value') return `write one of ${issue.values.join(', ')}`
  if (issue.code === 'too_big') return `write ${issue.maximum} or less`
  if (issue.code !== 'too_small') return undefined
  return issue.origin === 'number' ? `write ${issue.minimum} or more` : 'fill it in, or leave the key out'
}

function explain(issue: z.core.$ZodIssue): string[] {
  const path = issue.path.map(String)
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => `${[...path, key].join('.')}: unknown key; ${adviceOn(key, keysAt(path))}`)
  }
  const message = issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message
  return [`${path.join('.') || 'the file'}: ${message}`]
}

function adviceOn(key: string, known: string[]): string {
  const names = known.map((name) => name.toLowerCase())
  const near = known[names.indexOf(closest(key.toLowerCase(), names))] ?? ''
  const edits = distance(near.toLowerCase(), key.toLowerCase())
  if (edits === 0) return `${near} stands here twice, so keep one`
  if (edits <= 2) return `did you mean ${near}?`
  if (/(token|key|password|secret_?(id)?)$|^(alert|database)_?url$/i.test(key))
    return 'secrets come from the environment or Vault, never from this file'
  return `the keys here are ${known.join(', ')}`
}

function keysAt(path: string[]): string[] {
  type Node = { properties?: Record<string, Node>; additionalProperties?: Node }
  const root = z.toJSONSchema(configSchema, { io: 'input' }) as Node
  const node = path.reduce<Node | undefined>((at, key) => at?.properties?.[key] ?? at?.additionalProperties, root)
  return Object.keys(node?.properties ?? {})
}
