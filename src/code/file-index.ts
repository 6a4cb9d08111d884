import Database from 'better-sqlite3'
import { LRUCache } from 'lru-cache'
import { definedName } from './definitions.ts'
import { sourceText } from './file-kinds.ts'
import type { CodeFile, Snapshot } from './snapshot.ts'
import { countTerms, definitionTerm, pathTerm } from './terms.ts'

const BATCH_BYTES = 2 * 2 ** 20
/** BM25 gives little for further repeats, so storing them would only cost memory. */
const MOST_REPEATS = 8

/** A full-text index of one repository's files, in SQLite's FTS5. Moving it reads only the files that differ. */
export class FileIndex {
  readonly #db = new Database(':memory:').exec(`
    CREATE VIRTUAL TABLE files USING fts5(terms, tokenize = "ascii tokenchars '_'");
    CREATE VIRTUAL TABLE vocabulary USING fts5vocab(files, row)`)
  readonly #insert = this.#db.prepare('INSERT INTO files VALUES (?)')
  readonly #delete = this.#db.prepare('DELETE FROM files WHERE rowid = ?')
  readonly #countFiles = this.#db.prepare<[string], number>('SELECT doc FROM vocabulary WHERE term = ?').pluck()
  readonly #match = this.#db.prepare<[string], [number, number]>('SELECT rowid, -bm25(files) FROM files(?)').raw()
  /** By path. `row` is absent for a file that proved not to be source text. */
  readonly #indexed = new Map<string, { blob: string; row: number | undefined }>()
  readonly #paths = new Map<number, string>()
  #snapshot: Snapshot | undefined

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

  isSourceText(path: string): boolean {
    return this.#indexed.get(path)?.row !== undefined
  }

  /** The inverse document frequency of a term, or 0 if no file holds it. */
  rarityOf(term: string): number {
    const files = this.#countFiles.get(term)
    return files ? Math.log(1 + this.#oddsAgainst(files)) : 0
  }

  /**
   * The BM25 score of each file that holds a term. The weights stand in for the terms' rarity. Terms are taken in
   * order, until `mostPostings` entries of the index have been read.
   */
  score(weights: Map<string, number>, mostPostings: number): Map<string, number> {
    const scores = new Map<string, number>()
    let postings = 0
    for (const [term, weight] of weights) {
      if (postings > mostPostings) break
      const rows = this.#match.all(`"${term}"`)
      postings += rows.length
      // FTS5's own rarity is divided out, since it is only 1e-6 for a term that half of the files hold.
      const ownRarity = Math.log(this.#oddsAgainst(rows.length))
      const factor = weight / (ownRarity > 0 ? ownRarity : 1e-6)
      for (const [row, score] of rows) {
        const path = this.#paths.get(row) as string
        scores.set(path, (scores.get(path) ?? 0) + factor * score)
      }
    }
    return scores
  }

  close(): void {
    this.#db.close()
  }

  #oddsAgainst(files: number): number {
    return (this.#paths.size - files + 0.5) / (files + 0.5)
  }

  #add({ path, blob }: CodeFile, text: string | undefined): void {
    if (text === undefined) {
      this.#indexed.set(path, { blob, row: undefined })
      return
    }
    const { lastInsertRowid } = this.#insert.run(termsOfFile(path, text))
    this.#indexed.set(path, { blob, row: Number(lastInsertRowid) })
    this.#paths.set(Number(lastInsertRowid), path)
  }

  #remove(path: string): void {
    const row = this.#indexed.get(path)?.row
    this.#indexed.delete(path)
    if (row === undefined) return
    this.#delete.run(row)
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
