import { LRUCache } from 'lru-cache'
import { listFiles, type Revision, readBlobs, type TreeFile } from '../git/objects.ts'
import { type FileKind, kindOf, readableFiles, sourceText } from './file-kinds.ts'
import { SourceText } from './source-text.ts'
import { listWorkTree, readWorkTree } from './work-tree.ts'

/** A commit, or the real path of a checkout. */
export type SnapshotKey = (Revision | { workTree: string }) & { exclude: string[] }

export interface CodeFile extends TreeFile {
  kind: FileKind
}

/** The files that may be read. Every read starts from this list, so nothing else can be reached. */
export interface Snapshot {
  /** The same for all snapshots of one repository, which share an index. */
  series: string
  files: Map<string, CodeFile>
  read(files: CodeFile[]): Promise<[CodeFile, Buffer][]>
}

const MOST_FILES = 50_000
const MOST_MEGABYTES = 300

const snapshots = new LRUCache<string, Snapshot>({
  maxSize: 2 * MOST_FILES,
  sizeCalculation: ({ files }) => files.size + 1000,
})
/** Listing a commit that is too large takes seconds, so it is done once. */
const refusals = new LRUCache<string, TooLarge>({ max: 100 })

class TooLarge extends Error {}

export async function openSnapshot(key: SnapshotKey): Promise<Snapshot> {
  const { exclude } = key
  if ('workTree' in key) {
    return {
      series: JSON.stringify([key.workTree, exclude]),
      files: chooseFiles(await listWorkTree(key.workTree), exclude),
      read: async (files) => readWorkTree(key.workTree, files),
    }
  }
  const series = JSON.stringify([key.gitDir, exclude])
  const id = series + key.commit
  const known = snapshots.get(id)
  if (known) return known
  if (refusals.has(id)) throw refusals.get(id)
  try {
    const files = chooseFiles(await listFiles(key), exclude)
    const snapshot: Snapshot = { series, files, read: (some) => readBlobs(key.gitDir, some) }
    snapshots.set(id, snapshot)
    return snapshot
  } catch (error) {
    if (error instanceof TooLarge) refusals.set(id, error)
    throw error
  }
}

function chooseFiles(all: TreeFile[], exclude: string[]): Map<string, CodeFile> {
  const files = readableFiles(all, exclude)
  const megabytes = files.reduce((sum, { bytes }) => sum + bytes, 0) / 2 ** 20
  if (files.length > MOST_FILES || megabytes > MOST_MEGABYTES) {
    throw new TooLarge(
      `It is too large: it has ${files.length} files to read, of ${Math.ceil(megabytes)} MB, and the limits are ` +
        `${MOST_FILES} files and ${MOST_MEGABYTES} MB. List folders that do not matter under repository.exclude.`,
    )
  }
  return new Map(files.map((file) => [file.path, { ...file, kind: kindOf(file.path) }]))
}

/** By blob. The size is in bytes of text, and what is derived from the text takes some ten times as much. */
const texts = new LRUCache<string, SourceText>({ maxSize: 3 * 2 ** 20 })

/** Leaves out the files that turn out to be binary, minified or generated. */
export async function readTexts(snapshot: Snapshot, files: CodeFile[]): Promise<Map<CodeFile, SourceText>> {
  const found = new Map(files.map((file) => [file, texts.get(file.blob)]))
  const missing = files.filter((file) => !found.get(file))
  for (const [file, content] of await snapshot.read(missing)) {
    const text = sourceText(content)
    if (text === undefined) continue
    const source = new SourceText(text)
    texts.set(file.blob, source, { size: file.bytes + 1000 })
    found.set(file, source)
  }
  return new Map([...found].flatMap(([file, text]) => (text ? [[file, text] as const] : [])))
}
