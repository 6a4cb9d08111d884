import { estimateTokens } from './budget.ts'
import { KIND_WEIGHTS } from './file-kinds.ts'
import type { CodeFile } from './snapshot.ts'

const ROOT = './'
/** For the line break, and for a count of the files left out. */
const LINE_TOKENS = 6
const BEST_FILES = 25
const FOLDER_SHARE = 0.3
/** A new text goes into the base translation file, which is mostly the English one, whatever the language. */
const ENGLISH = /(?:^|[/._-])en(?:[_-][a-z]{2})?[./]/i
const ENGLISH_FILES = 2

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/', path.length - 2) + 1) || ROOT
const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1)
const depthOf = (path: string): number => path.split('/').length

/**
 * A line per folder, such as `src/export/: csv.ts, pdf.ts, +3 more`. If not every file fits, the best matches come
 * first, then the English translation file and the upper folders, and then source files before the others.
 */
export function drawMap(files: CodeFile[], ranked: CodeFile[], tokens: number): string {
  const lines = new Map<string, Set<string>>()
  let tokensLeft = tokens

  function list(folder: string, name?: string, floor = 0): void {
    const names = lines.get(folder)
    if (tokensLeft <= floor + 1 || (name && names?.has(name))) return
    const cost = (names ? 0 : estimateTokens(folder) + LINE_TOKENS) + (name ? estimateTokens(`, ${name}`) : 0)
    if (tokensLeft - cost < floor) return
    tokensLeft -= cost
    lines.set(folder, name ? (names ?? new Set<string>()).add(name) : (names ?? new Set()))
  }
  const listFile = ({ path }: CodeFile) => list(folderOf(path), nameOf(path))

  list(ROOT)
  ranked.slice(0, BEST_FILES).forEach(listFile)
  const english = files.filter(({ kind, path }) => kind === 'translation' && ENGLISH.test(path))
  english.slice(0, ENGLISH_FILES).forEach(listFile)
  const floor = Math.max(0, tokensLeft - tokens * FOLDER_SHARE)
  for (const folder of sourceFolders(files)) list(folder, undefined, floor)
  const byUse = [...new Set([...ranked, ...files])].sort((a, b) => KIND_WEIGHTS[b.kind] - KIND_WEIGHTS[a.kind])
  byUse.forEach(listFile)

  const leftOut = countLeftOut(files, lines)
  return [...lines]
    .map(([folder, names]) => {
      const more = leftOut.has(folder) ? [`+${leftOut.get(folder)} more`] : []
      return { folder, entries: [...[...names].sort(), ...more] }
    })
    .filter(({ entries }) => entries.length > 0)
    .map(({ folder, entries }) => `${folder}: ${entries.join(', ')}`)
    .sort()
    .join('\n')
}

/** Whether a map from `drawMap` names the file. */
export function isInMap(map: string, path: string): boolean {
  const start = `${folderOf(path)}: `
  const lines = map.split('\n').filter((line) => line.startsWith(start))
  const name = nameOf(path)
  return !/^\+\d+ more$/.test(name) && lines.some((line) => line.slice(start.length).split(', ').includes(name))
}

/** The top folders, and those that lead to source files; the upper ones first. */
function sourceFolders(files: CodeFile[]): string[] {
  const folders = new Set<string>()
  for (const { path, kind } of files) {
    for (let folder = folderOf(path); folder !== ROOT && !folders.has(folder); folder = folderOf(folder)) {
      if (kind === 'source' || folderOf(folder) === ROOT) folders.add(folder)
    }
  }
  return [...folders].sort((a, b) => depthOf(a) - depthOf(b))
}

/** A file that is not listed counts for the nearest folder above it that has a line. */
function countLeftOut(files: CodeFile[], lines: Map<string, Set<string>>): Map<string, number> {
  const counts = new Map<string, number>()
  for (const { path } of files) {
    let folder = folderOf(path)
    if (lines.get(folder)?.has(nameOf(path))) continue
    while (folder !== ROOT && !lines.has(folder)) folder = folderOf(folder)
    counts.set(folder, (counts.get(folder) ?? 0) + 1)
  }
  return counts
}
