import { join } from 'node:path'
import type { CodeQuery, Excerpt } from '../../code/index.ts'
import type { Repository } from '../../git/repository.ts'
import { type CodeTools, openCode } from '../plan/code.ts'
import { type MaskedFile, safePath, statOf, textOf, unmask } from './model-files.ts'

/** Files that match the task are shown whole up to this length together, which saves the call that asks for them. */
const FIRST_FILES_LENGTH = 24_000
const MOST_FIRST_FILES = 30

export interface ViewTools extends CodeTools {
  repository: Repository
}

/** What the model sees of the repository. */
export interface Shown {
  map: string
  /** The two reasons for an empty map. */
  isEmpty: boolean
  isMapLeftOut: boolean
  excerpts: Excerpt[]
  files: { path: string; content: string }[]
  /** Why something that it asked for is not shown, or was not written. */
  notes: { item: string; note: string }[]
}

export type FileView = Awaited<ReturnType<typeof openFileView>>

const tidy = (path: string) => path.trim().replace(/^\.\//, '')

/** Keeps track of what the model is shown. `fits` says whether a prompt with that much stays within the token limit. */
export async function openFileView(tools: ViewTools, fits: (shown: Shown) => Promise<boolean>) {
  const { repository } = tools
  const checkout = await openCode(repository.root, tools)
  const files = new Map<string, MaskedFile>()
  const notes = new Map<string, string>()
  const asked = new Set<string>()
  let map = ''
  let hasFiles = false
  let excerpts: Excerpt[] = []

  const shown = (): Shown => ({
    map,
    isEmpty: !hasFiles && files.size === 0,
    isMapLeftOut: hasFiles && !map,
    excerpts: excerpts.filter(({ path }) => !files.has(path)),
    files: [...files].map(([path, { masked }]) => ({ path, content: masked })),
    notes: [...notes].map(([item, note]) => ({ item, note })),
  })

  /** A file that the model may both see and replace. */
  async function read(path: string): Promise<MaskedFile | undefined> {
    const original = textOf(repository.root, path)
    if (original === undefined) return undefined
    const masked = await checkout.read(path)
    return masked === undefined ? undefined : { original, masked }
  }

  /** A file goes in whole or not at all. */
  async function add(path: string, file: MaskedFile): Promise<boolean> {
    files.set(path, file)
    if (await fits({ ...shown(), map: '', excerpts: [] })) return true
    files.delete(path)
    return false
  }

  /** Whole files come first, so the excerpts and then the map give way. */
  async function trimToFit(): Promise<void> {
    while ((excerpts.length || map) && !(await fits(shown()))) {
      if (excerpts.length) excerpts = excerpts.slice(0, -1)
      else map = ''
    }
  }

  /** Shows the map and the passages that match. Files in scope that match, or are not committed yet, are shown whole. */
  async function showMatches(query: CodeQuery, inScope: (path: string) => boolean): Promise<void> {
    const [overview, status] = await Promise.all([checkout.overview(query), repository.status()])
    const [unread] = checkout.unread
    map = unread ? `The repository cannot be read. ${unread.reason}` : overview.map
    hasFiles = map !== ''
    excerpts = overview.excerpts
    const paths = new Set([...status.changes, ...excerpts].map(({ path }) => path).filter(inScope))
    let room = FIRST_FILES_LENGTH
    for (const path of [...paths].slice(0, MOST_FIRST_FILES)) {
      const file = await read(path)
      if (file && file.masked.length <= room && (await add(path, file))) room -= file.masked.length
    }
    await trimToFit()
  }

  function whyNotFound(item: string): string {
    const path = safePath(repository.root, item)
    if (!path) return 'nothing was found, and no file can be written at this path.'
    if (statOf(join(repository.root, path))) return 'this file exists, but you may neither see nor change it.'
    return 'no file has this path, and a search found nothing. You may create it, if it is inside the scope.'
  }

  /** Each item is the path of a file, or else something to search for. */
  async function show(items: string[]): Promise<void> {
    const searches: string[] = []
    for (const item of new Set(items.map(tidy))) {
      asked.add(item)
      const file = await read(item)
      if (!file) searches.push(item)
      else if (!(await add(item, file))) notes.set(item, 'does not fit the token limit, so it cannot be changed.')
    }
    if (searches.length) {
      const found = await checkout.look(searches, excerpts)
      excerpts = [...found.excerpts, ...excerpts]
      for (const item of found.notFound) notes.set(item, whyNotFound(item))
    }
    await trimToFit()
  }

  /** A file's new content, with the secrets that were masked put back. Nothing if some cannot be. */
  function withSecrets(path: string, content: string): string | undefined {
    const file = files.get(path)
    const restored = file ? unmask(content, file) : content
    if (restored === undefined) notes.set(path, 'was not written, since a line with a masked secret was changed.')
    return restored
  }

  return {
    shown,
    showMatches,
    show,
    withSecrets,
    isShown: (path: string) => files.has(path),
    isAnswered: (item: string) => files.has(tidy(item)) || asked.has(tidy(item)),
  }
}
