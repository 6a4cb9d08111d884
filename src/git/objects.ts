// Reads commits, trees and blobs. Nothing here looks at a work tree.
import { GitError, git, gitBytes, UnreadableRepository } from './mirror-command.ts'

/** A commit, and the git directory that holds it. */
export interface Revision {
  gitDir: string
  commit: string
}

export interface TreeFile {
  path: string
  blob: string
  bytes: number
}

/** A symbolic link has the mode 120000, and a submodule 160000. */
const REGULAR_FILE = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s

const damaged = (gitDir: string) =>
  new UnreadableRepository(`Files are missing from ${gitDir}. If it is a mirror, delete it, and it is fetched again.`)

/** The full id of a commit, or `undefined` if the repository has no such commit. */
export async function findCommit(gitDir: string, name: string): Promise<string | undefined> {
  try {
    return await git(['--git-dir', gitDir, 'rev-parse', '--verify', '--end-of-options', `${name}^{commit}`])
  } catch (error) {
    if (error instanceof GitError) return undefined
    throw error
  }
}

/** The regular files of a commit, in the order of their paths. */
export async function listFiles({ gitDir, commit }: Revision): Promise<TreeFile[]> {
  const listing = await git(['--git-dir', gitDir, 'ls-tree', '-r', '-l', '-z', '--full-tree', commit]).catch(
    (error) => {
      throw error instanceof GitError ? damaged(gitDir) : error
    },
  )
  return listing.split('\0').flatMap((entry) => {
    const [, blob, bytes, path] = REGULAR_FILE.exec(entry) ?? []
    return blob && path ? [{ path, blob, bytes: Number(bytes) }] : []
  })
}

/** Each file with its content, all held in memory at once. */
export async function readBlobs<File extends TreeFile>(gitDir: string, files: File[]): Promise<[File, Buffer][]> {
  if (files.length === 0) return []
  const input = files.map(({ blob }) => `${blob}\n`).join('')
  const output = await gitBytes(['--git-dir', gitDir, 'cat-file', '--batch', '--buffer'], { input })
  let at = 0
  return files.map((file) => {
    const header = `${file.blob} blob ${file.bytes}\n`
    const start = at + header.length
    if (output.toString('latin1', at, start) !== header) throw damaged(gitDir)
    at = start + file.bytes + 1
    return [file, output.subarray(start, start + file.bytes)]
  })
}
