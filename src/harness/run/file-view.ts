import { excludedBy } from '../../code/file-kinds.ts'
import type { CodeQuery, Excerpt } from '../../code/index.ts'
import type { Repository } from '../../git/repository.ts'
import { isSecretFile, maskSecrets } from '../../lib/secret-scan.ts'
import { type CodeTools, openCode } from '../plan/code.ts'
import { isWithin, PLANS } from '../plan/folder.ts'
import { textOf, unmask } from './model-files.ts'

/** Files that match the task are shown whole up to this size together, which saves the call that asks for them. */
const FIRST_FILES_LENGTH = 24_000
const MOST_CHANGED_PATHS = 100

export interface ViewTools extends CodeTools {
  repository: Repository
}

/** What the model sees of the repository. */
export interface Shown {
  map: string
  /** The paths that differ from the last commit, which is all that the map and the search know. */
  changed: string[]
  excerpts: Excerpt[]
  files: { path: string; content: string }[]
  /** Why something that it asked for is not shown. */
  notes: { item: string; note: string }[]
}

export type FileView = Awaited<ReturnType<typeof openFileView>>

const tidy = (path: string) => path.trim().replace(/^\.\//, '')

/** Keeps track of what the model is shown. `fits` says whether a prompt with that much stays within the token limit. */
export async function openFileView(tools: ViewTools, fits: (shown: Shown) => Promise<boolean>) {
  const { repository, redact } = tools
  const { root } = repository
  const [codebase, listed, status] = await Promise.all([openCode(root, tools), repository.files(), repository.status()])
  const isExcluded = excludedBy(tools.exclude ?? [])
  const isAllowed = (path: string) => !isWithin(PLANS, path) && !isSecretFile(path) && !isExcluded(path)
  const notIgnored = new Set(listed)
  const changed = new Set(status.changes.map(({ path }) => path).filter(isAllowed))

  const files = new Map<string, { original: string; masked: string }>()
  const notes = new Map<string, string>()
  const asked = new Set<string>()
  let map = ''
  let excerpts: Excerpt[] = []

  const shown = (): Shown => ({
    map,
    changed: [...changed].slice(0, MOST_CHANGED_PATHS),
    excerpts: excerpts.filter(({ path }) => !files.has(path) && !changed.has(path)),
    files: [...files].map(([path, { masked }]) => ({ path, content: masked })),
    notes: [...notes].map(([item, note]) => ({ item, note })),
  })

  const readable = (path: string) => (notIgnored.has(path) && isAllowed(path) ? textOf(root, path) : undefined)
  const fitsAlone = () => fits({ ...shown(), map: '', excerpts: [] })

  /** Whole files come first, so the excerpts and then the map give way. */
  async function trimToFit(): Promise<void> {
    while ((excerpts.length || map) && !(await fits(shown()))) {
      if (excerpts.length) excerpts = excerpts.slice(0, -1)
      else map = ''
    }
  }

  /** A file goes in whole or not at all. */
  async function addFile(path: string, original: string): Promise<boolean> {
    files.set(path, { original, masked: await maskSecrets(redact(original)) })
    if (await fitsAlone()) return true
    files.delete(path)
    return false
  }

  /** Shows the map, the passages that match, and whole the files in scope that have changed or that match. */
  async function showMatches(query: CodeQuery, inScope: (path: string) => boolean): Promise<void> {
    const overview = await codebase.overview(query)
    map = codebase.unread.map(({ reason }) => `The repository cannot be searched. ${reason}`).join('\n') || overview.map
    excerpts = overview.excerpts
    let room = FIRST_FILES_LENGTH
    for (const path of new Set([...changed, ...excerpts.map((excerpt) => excerpt.path)].filter(inScope))) {
      const text = readable(path)
      // An empty file still takes room for its name.
      const length = (text?.length ?? 0) + path.length
      if (text !== undefined && length <= room && (await addFile(path, text))) room -= length
    }
    await trimToFit()
  }

  /** Each item is the path of a file, or else something to search for. */
  async function show(items: string[]): Promise<void> {
    const searches: string[] = []
    for (const item of new Set(items.map(tidy))) {
      asked.add(item)
      const text = readable(item)
      if (text !== undefined) {
        if (!(await addFile(item, text)))
          notes.set(item, 'does not fit the token limit, so it cannot be shown or changed.')
      } else if (notIgnored.has(item)) notes.set(item, 'cannot be shown or changed.')
      else searches.push(item)
    }
    if (searches.length) {
      const found = await codebase.look(searches, excerpts)
      excerpts = [...found.excerpts, ...excerpts]
      for (const item of found.notFound) notes.set(item, 'nothing that can be shown was found.')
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
