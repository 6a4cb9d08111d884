import { isUtf8 } from 'node:buffer'
import { lstatSync, mkdirSync, readFileSync, rmSync, type Stats, writeFileSync } from 'node:fs'
import { dirname, join, posix } from 'node:path'
import { decodeText } from '../../lib/files.ts'
import { isWithin, PLANS } from '../plan/folder.ts'

const MOST_BYTES = 1_000_000
const LONGEST_NAME = 255
const LEADING_BOM = /^\uFEFF/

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
    const isExpectedKind = depth < parts.length ? found.isDirectory() : found.isFile()
    if (!isExpectedKind) return undefined
  }
  return path
}

export const statOf = (file: string): Stats | undefined => lstatSync(file, { throwIfNoEntry: false })

/** The text of a file, with `\n` line ends and no byte order mark, unless it is missing, binary or huge. */
export function textOf(root: string, path: string): string | undefined {
  const file = join(root, path)
  const found = safePath(root, path) === path && statOf(file)
  if (!found || found.size > MOST_BYTES) return undefined
  const bytes = readFileSync(file)
  return isUtf8(bytes) && !bytes.includes(0) ? decodeText(bytes) : undefined
}

/** A null content deletes the file. A file that exists keeps its line ends and its byte order mark. */
export function writeFile(root: string, path: string, content: string | null): void {
  const file = join(root, path)
  if (content === null) {
    rmSync(file, { force: true })
    return
  }
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, statOf(file) ? inFormOf(readFileSync(file, 'utf8'), content) : content)
}

function linesOf(text: string): { line: string; end: string | undefined }[] {
  const pieces = text.replace(LEADING_BOM, '').split(/(\r\n|\r|\n)/)
  return pieces.flatMap((line, at) => (at % 2 ? [] : { line, end: pieces[at + 1] }))
}

/** A line that was there keeps its own end, since a file may mix them. A new line gets the file's commonest. */
export function inFormOf(old: string, content: string): string {
  const endsByLine = new Map<string, string[]>()
  const counts = new Map<string, number>()
  for (const { line, end } of linesOf(old).toReversed()) {
    if (!end) continue
    const ends = endsByLine.get(line) ?? []
    ends.push(end)
    endsByLine.set(line, ends)
    counts.set(end, (counts.get(end) ?? 0) + 1)
  }
  const commonest = [...counts].sort((a, b) => b[1] - a[1])[0]?.[0]
  const lines = linesOf(content).map(({ line, end }) =>
    end ? line + (endsByLine.get(line)?.pop() ?? commonest ?? end) : line,
  )
  return (LEADING_BOM.exec(old)?.[0] ?? '') + lines.join('')
}

/** A file's text as it is, and as the model is shown it. */
export interface MaskedFile {
  original: string
  masked: string
}

/**
 * Puts the original of each masked line back into `content`. It gives nothing unless all of those lines came back
 * unchanged and in order, since a secret would otherwise be lost or land in the wrong place.
 */
export function unmask(content: string, file: MaskedFile): string | undefined {
  if (file.original === file.masked) return content
  const originals = file.original.split('\n')
  const masked = file.masked.split('\n')
  if (originals.length !== masked.length) return undefined
  const hidden = masked.flatMap((line, at) =>
    line === originals[at] ? [] : { line, original: originals[at] as string },
  )
  const maskedLines = new Set(hidden.map(({ line }) => line))
  const lines = content.split(/\r?\n/)
  const returned = lines.flatMap((line, at) => (maskedLines.has(line) ? { line, at } : []))
  if (returned.length !== hidden.length) return undefined
  for (const [index, { line, at }] of returned.entries()) {
    const secret = hidden[index]
    if (secret?.line !== line) return undefined
    lines[at] = secret.original
  }
  return lines.join('\n')
}
