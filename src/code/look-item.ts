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
  !/\s/.test(item) && /^\.\w|^\.*\/.*\.\w+|\/.*\.\w+(:[\d-]+)?$|\.\w+:\d+$|\w\/$/.test(item)

/** Each test is tried only if the ones before it match no file. A path is only ever compared with the commit's list. */
export function filesAt({ files }: Snapshot, path: string): { files: CodeFile[]; isFolder: boolean } | undefined {
  const exact = files.get(path)
  if (exact) return { files: [exact], isFolder: false }
  const wanted = `/${path.toLowerCase().replace(/\/\**$/, '')}`
  const mayBeWord = !/[./]/.test(path)
  const tests: [isFolder: boolean, fits: (path: string) => boolean][] = [
    [false, (other) => other === wanted],
    [true, (other) => other.startsWith(`${wanted}/`) && !mayBeWord],
    [false, (other) => other.endsWith(wanted)],
    [true, (other) => other.includes(`${wanted}/`) && !mayBeWord],
    // The path of an import has no extension, and a model may guess the wrong one.
    [false, (other) => path.includes('/') && withoutExtension(other).endsWith(withoutExtension(wanted))],
  ]
  for (const [isFolder, fits] of tests) {
    const found = [...files.values()].filter((file) => fits(`/${file.path.toLowerCase()}`))
    if (found.length > 0) return { files: found, isFolder }
  }
  return undefined
}

const withoutExtension = (path: string): string => path.replace(/(?<=\w)\.\w+$/, '')
