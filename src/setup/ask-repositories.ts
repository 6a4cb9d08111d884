import { existsSync } from 'node:fs'
import { isAbsolute, relative } from 'node:path'
import { mistakeIn, resolveRepositoryUrl } from '../config/load.ts'
import { isLocalPath } from '../config/repository-schema.ts'
import { UsageError } from '../lib/errors.ts'
import type { Ask } from './questions.ts'

const NONE = 'none'

/**
 * The repositories of each project, by its key, as a config in `configFolder` names them. A flag is `KEY=url` for one
 * project, or a URL alone for all that have none of their own.
 */
export async function askRepositories(ask: Ask, flags: string[], keys: string[], configFolder: string) {
  const given = flags.map((flag) => {
    const [, key, url = flag] = /^([\p{L}\p{N}_]+)=(.*)$/su.exec(flag.trim()) ?? []
    return { key: key?.toUpperCase(), url }
  })
  const stray = given.find(({ key }) => key && !keys.some((known) => known.toUpperCase() === key))
  if (stray) throw new UsageError(`--repository: ${stray.key} is not among the projects to triage: ${keys.join(', ')}`)
  const givenFor = (key: string | undefined) => given.filter((flag) => flag.key === key).map(({ url }) => url)

  const repositories = new Map<string, string[]>()
  for (const key of keys) {
    const own = givenFor(key.toUpperCase())
    const urls = own.length > 0 ? own : givenFor(undefined)
    const text = `The code of ${key}, as a git URL or a path; the bot reads it before it asks`
    const answers: string[] = []
    for (const url of urls.length > 0 ? urls : [undefined]) {
      answers.push(await ask({ flag: '--repository', given: url, text, fallback: NONE, mistake: mistakeInUrl }))
    }
    repositories.set(
      key,
      answers.filter((url) => !isNone(url)).map((url) => asInConfig(url, configFolder)),
    )
  }
  return repositories
}

const isNone = (answer: string) => answer.toLowerCase() === NONE

function mistakeInUrl(url: string): string | undefined {
  if (isNone(url)) return undefined
  if (isLocalPath(url) && !existsSync(resolveRepositoryUrl(url, '.'))) return `there is no folder ${url}`
  return mistakeIn({ projects: { ANY: { repository: { url } } } })
}

/** A typed path starts at the current folder, and one in the config at the config's folder. */
function asInConfig(url: string, configFolder: string): string {
  if (!isLocalPath(url) || isAbsolute(url) || url.startsWith('~/')) return url
  return relative(configFolder, url) || '.'
}
