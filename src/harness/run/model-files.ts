import { isUtf8 } from 'node:buffer'
import { lstatSync, mkdirSync, readFileSync, rmSync, type Stats, writeFileSync } from 'node:fs'
import { dirname, join, posix } from 'node:path'
import { isWithin, PLANS } from '../plan/folder.ts'

const MOST_BYTES = 1_000_000
const LONGEST_NAME = 255

/**
 * The path from the repository's root, if a model may touch it: not outside the repository, not git's or the plans'
 * own files, and not through a symbolic link, whose target could be anywhere.
 */
export function safePath(root: string, given: string): string | undefined {
  const path = posix.normalize(given)
  const parts = path.split('/')
  const forbidden = (part: string) =>
    ['', '.', '..', '.git'].includes(part.toLowerCase()) ||
    /[\p{Cc}\\]/u.test(part) ||
    Buffer.byteLength(part) > LONGEST_NAME
  if (parts.some(forbidden) || isWithin(PLANS, path.toLowerCase())) return undefined
  for (let depth = 1; depth <= parts.length; depth++) {
    const found = statOf(join(root, ...parts.slice(0, depth)))
    if (!found) break
    if (depth < parts.length ? !found.isDirectory() : !found.isFile()) return undefined
  }
  return path
}

export const statOf = (file: string): Stats | undefined => lstatSync(file, { throwIfNoEntry: false })

/** The text of a file, unless it is missing, binary or huge. */
export function textOf(root: string, path: string): string | undefined {
  const file = join(root, path)
  if (safePath(root, path) !== path || (statOf(file)?.size ?? Number.POSITIVE_INFINITY) > MOST_BYTES) return undefined
  const bytes = readFileSync(file)
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined
}

/** A null content deletes the file. */
export function writeFile(root: string, path: string, content: string | null): void {
  const file = join(root, path)
  if (content === null) {
    rmSync(file, { force: true })
    return
  }
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, content)
}
