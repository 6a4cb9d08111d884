import { entriesOf, orNothing } from './local-git.ts'
import type { Repository } from './repository.ts'

export interface ChangedFile {
  path: string
  lostLines: boolean
}

/** A user's settings must not change what the review sees, or start a program. */
const PLAIN = ['--no-ext-diff', '--no-textconv', '--no-color', '--no-relative', '--ignore-submodules=none']
const CONTEXT_LINES = 15

/** The files that differ between two commits. A renamed file counts as one deleted and one added. */
export async function changedFiles({ git }: Repository, from: string, to: string): Promise<ChangedFile[]> {
  const listing = await git(['diff', ...PLAIN, '--numstat', '--no-renames', '-z', from, to, '--'])
  return entriesOf(listing).map((entry) => {
    const [, deleted, ...path] = entry.split('\t')
    return { path: path.join('\t'), lostLines: Number(deleted) > 0 }
  })
}

/** The patch of each file that differs between two commits. `files` is what `changedFiles` gave for them. */
export async function patchesOf({ git }: Repository, from: string, to: string, files: ChangedFile[]) {
  const flags = [...PLAIN, '--no-renames', '--submodule=short', `--unified=${CONTEXT_LINES}`]
  const patch = await git(['-c', 'core.quotePath=false', 'diff', ...flags, from, to, '--'])
  // A file that became a link has two entries with the same first line.
  const byHeader = new Map<string, string>()
  for (const entry of patch.split(/(?<=\n)(?=diff --git )/)) {
    const header = entry.slice(0, entry.indexOf('\n'))
    byHeader.set(header, (byHeader.get(header) ?? '') + entry)
  }
  const texts = [...byHeader.values()]
  return files.map(({ path }, at) => ({ path, text: texts[at] ?? '' }))
}

/** A file's text in a commit, or nothing if the commit has no such file. */
export const textAt = ({ git }: Repository, commit: string, path: string): Promise<string | undefined> =>
  orNothing(git(['cat-file', 'blob', `${commit}:${path}`]))
