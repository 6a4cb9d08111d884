// Reads a checkout as it is on disk. The calls block, which is faster, since they run on the search thread.
import { lstatSync, readFileSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { git } from '../git/mirror-command.ts'
import type { TreeFile } from '../git/objects.ts'

/** The regular files that git tracks or does not ignore. In the place of a blob's id, each has a stamp of its state. */
export async function listWorkTree(root: string): Promise<TreeFile[]> {
  const args = ['-C', root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard']
  // An agent can write the repository's settings, and this one names a command.
  const listing = await git(args, { settings: [['core.fsmonitor', 'false']] })
  return [...new Set(listing.split('\0'))].sort().flatMap((path) => {
    const stats = regularFile(join(root, path))
    return stats ? [{ path, bytes: stats.size, blob: `${root}/${path} ${stats.size} ${stats.ctimeMs}` }] : []
  })
}

/** Leaves out a file that has gone since it was listed. */
export const readWorkTree = <File extends TreeFile>(root: string, files: File[]): [File, Buffer][] =>
  files.filter(({ path }) => regularFile(join(root, path))).map((file) => [file, readFileSync(join(root, file.path))])

/** A folder on the way may be a link too. */
function regularFile(file: string) {
  try {
    const stats = lstatSync(file)
    return stats.isFile() && realpathSync.native(file) === file ? stats : undefined
  } catch {
    return undefined
  }
}
