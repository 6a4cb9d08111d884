import Database from 'better-sqlite3'
import { LRUCache } from 'lru-cache'
import { definedName } from './definitions.ts'
import { sourceText } from './file-kinds.ts'
import type { CodeFile, Snapshot } from './snapshot.ts'
import { countTerms, definitionTerm, pathTerm } from './terms.ts'

const BATCH_BYTES = 4 * 2 ** 20
/** BM25 gives little for further repeats, so storing them would only cost memory. */
const MOST_REPEATS = 8

/** A full-text index of one repository's files, in SQLite's FTS5. It moves from commit to commit by their differences. */
export class FileIndex {
  readonly #db = new Database(':memory:')
  /** By path. `row` is absent for a file that proved not to be source text. */
  readonly #indexed = new Map<string, { blob: string; row: number | undefined }>()
  readonly #paths = new Map<number, string>()
  #snapshot: Snapshot | undefined

  constructor() {
    this.#db.exec(`CREATE VIRTUAL TABLE files USING fts5(terms, tokenize = "ascii tokenchars '_'");
      CREATE VIRTUAL TABLE vocabulary USING fts5vocab(files, row)`)
  }

  async moveTo(snapshot: Snapshot): Promise<void> {
    if (this.#snapshot === snapshot) return
    this.#snapshot = undefined
    const { files } = snapshot
    this.#db.transaction(() => {
      for (const [path, { blob }] of this.#indexed) if (files.get(path)?.blob !== blob) this.#remove(path)
    })()
    for (const batch of inBatches([...files.values()].filter(({ path }) => !this.#indexed.has(path)))) {
      const blobs = await snapshot.read(batch)
      this.#db.transaction(() => {
        for (const [file, content] of blobs) this.#add(file, sourceText(content))
      })()
    }
    this.#snapshot = snapshot
  }

  get fileCount(): number {
    return this.#paths.size
  }

  isSourceText(path: string): boolean {
    return this.#indexed.get(path)?.row !== undefined
  }

  /** In how many files each term stands. */
  frequencies(terms: string[]): Map<string, number> {
    const select = this.#db.prepare<[string], number>('SELECT doc FROM vocabulary WHERE term = ?').pluck()
    return new Map(terms.map((term) => [term, select.get(term) ?? 0]))
  }

  /** For each file that holds a term, the sum of each term's BM25 score times its weight. */
  score(weights: Map<string, number>): Map<string, number> {
    const select = this.#db.prepare<[string], [number, number]>('SELECT rowid, -bm25(files) FROM files(?)').raw()
    const scores = new Map<string, number>()
    for (const [term, weight] of weights) {
      for (const [row, score] of select.all(`"${term}"`)) {
        const path = this.#paths.get(row) as string
        scores.set(path, (scores.get(path) ?? 0) + weight * score)
      }
    }
    return scores
  }

  close(): void {
    this.#db.close()
  }

  #add({ path, blob }: CodeFile, text: string | undefined): void {
    if (text === undefined) {
      this.#indexed.set(path, { blob, row: undefined })
      return
    }
    const { lastInsertRowid } = this.#db.prepare('INSERT INTO files VALUES (?)').run(termsOfFile(path, text))
    this.#indexed.set(path, { blob, row: Number(lastInsertRowid) })
    this.#paths.set(Number(lastInsertRowid), path)
  }

  #remove(path: string): void {
    const row = this.#indexed.get(path)?.row
    this.#indexed.delete(path)
    if (row === undefined) return
    this.#db.prepare('DELETE FROM files WHERE rowid = ?').run(row)
    this.#paths.delete(row)
  }
}

function termsOfFile(path: string, text: string): string {
  const terms = [...countTerms(path.replace(/\.\w+$/, '')).keys()].map(pathTerm)
  for (const line of text.split('\n')) {
    const name = definedName(line)
    if (name) terms.push(definitionTerm(name))
  }
  for (const [term, count] of countTerms(text)) terms.push(`${term} `.repeat(Math.min(count, MOST_REPEATS)))
  return terms.join(' ')
}

function* inBatches(files: CodeFile[]): Generator<CodeFile[]> {
  let batch: CodeFile[] = []
  let bytes = 0
  for (const file of files) {
    batch.push(file)
    bytes += file.bytes
    if (bytes < BATCH_BYTES) continue
    yield batch
    batch = []
    bytes = 0
  }
  yield batch
}

/** The size is in bytes of indexed text. The index that was used longest ago is dropped first. */
const indexes = new LRUCache<string, FileIndex>({ max: 50, maxSize: 400 * 2 ** 20, dispose: (index) => index.close() })

export async function indexOf(snapshot: Snapshot): Promise<FileIndex> {
  let index = indexes.get(snapshot.series)
  if (!index) {
    index = new FileIndex()
    indexes.set(snapshot.series, index, {
      size: [...snapshot.files.values()].reduce((sum, { bytes }) => sum + bytes, 1),
    })
  }
  await index.moveTo(snapshot)
  return index
}
