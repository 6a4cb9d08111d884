// Reads one item of a `look`, as models write them.
import type { CodeFile, Snapshot } from './snapshot.ts'

export interface PathItem {
  path: string
  firstLine?: number
  lastLine?: number
  /** The definition in `src/orders.ts:total` or `src/orders.ts#total`. */
  name?: string
}

const WITH_LINES = /^(.+?)(?::L?|#L|,? lines? )(\d+)(?:\s*[-–]\s*L?(\d+)|:\d+)?$/
const WITH_NAME = /^(.+\.\w+)(?:::?|#| )([\w.]+)(?:\(\))?$/

export const unquoted = (item: string): string => item.trim().replace(/^(["'`])(.*)\1$/s, '$2')

/** The ways in which an item can be read as a path, the most literal first. */
export function pathReadings(item: string, repository: string): PathItem[] {
  const text = item.replaceAll('\\', '/').replace(/^\.?\//, '')
  const texts = [
    text,
    ...['/', ':'].flatMap((sign) => (text.startsWith(repository + sign) ? [text.slice(repository.length + 1)] : [])),
  ]
  return texts.flatMap((written) => {
    const readings: PathItem[] = [{ path: written }]
    const [, path, first, last] = WITH_LINES.exec(written) ?? []
    if (path) readings.push({ path, firstLine: Number(first), ...(last && { lastLine: Number(last) }) })
    const [, file, name] = WITH_NAME.exec(written) ?? []
    if (file && name) readings.push({ path: file, name })
    return readings
  })
}

/** Whether an item can only mean a file. Searching for its words would answer with other files, as if they were it. */
export const isPathOnly = (item: string): boolean =>
  !/\s/.test(item) &&
  /^\.\w|^\.*\/.*\.\w+|\/.*\.\w+(:[\d-]+)?$|\.\w+:\d+$|\w\/$|\.([jt]sx?|py|go|java|kt|rb|php|cs|rs|vue|md|ya?ml)$/.test(
    item,
  )

/** Each test is tried only if the ones before it match no file. A path is only ever compared with the commit's list. */
export function filesAt(snapshot: Snapshot, path: string): CodeFile[] {
  const exact = snapshot.files.get(path)
  if (exact) return [exact]
  const wanted = `/${path.toLowerCase().replace(/\/\**$/, '')}`
  const hasSlash = path.includes('/')
  const where = (fits: (other: string) => boolean) =>
    [...snapshot.files.values()].filter((file) => fits(`/${file.path.toLowerCase()}`))
  const tests: ((other: string) => boolean)[] = [
    (other) => other === wanted || other.startsWith(`${wanted}/`),
    // With no slash, the name of an inner folder is more likely a word to search for.
    (other) => other.endsWith(wanted) || (hasSlash && other.includes(`${wanted}/`)),
    // The path of an import has no extension, and a model may guess the wrong one.
    (other) => hasSlash && withoutExtension(other).endsWith(withoutExtension(wanted)),
  ]
  for (const fits of tests) {
    const found = where(fits)
    if (found.length > 0) return found
  }
  // It may also guess the wrong folder.
  const namesakes = where((other) => other.endsWith(wanted.slice(wanted.lastIndexOf('/'))))
  return namesakes.length === 1 ? namesakes : []
}

const withoutExtension = (path: string): string => path.replace(/(?<=\w)\.\w+$/, '')
