import { createHash, randomUUID } from 'node:crypto'
import { existsSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Repository } from '../../git/repository.ts'
import { oneAtATime } from '../../git/worktree.ts'
import { RunNotice } from '../../triage/index.ts'
import { writeWhole } from '../plan/folder.ts'
import { readJson } from '../plan/json-file.ts'
import { progressDir } from './progress.ts'

const workerFile = z.looseObject({
  id: z.string(),
  /** The checkout's path when it got its name, and its path and inode when it was last used. */
  seen: z.object({ firstRoot: z.string(), root: z.string(), inode: z.number() }).optional(),
  /** Release 0.1 kept these here, by claim: the runs that have a plan, and the closing comments of those that ended. */
  planned: z.array(z.string()).default([]),
  endings: z.record(z.string(), RunNotice).default({}),
})

const fileOf = ({ privateDir }: Repository) => join(privateDir, 'worker.json')

export const readWorkerFile = (repository: Repository) =>
  existsSync(fileOf(repository)) ? readJson(fileOf(repository), workerFile) : workerFile.parse({ id: randomUUID() })

/** Names a checkout, so that it knows its own claims after a restart or a move. A copy of it gets another name. */
export function checkoutIdOf(repository: Repository): Promise<string> {
  return oneAtATime(repository, async () => {
    const { root } = repository
    const { ino: inode } = statSync(repository.gitDir)
    const stored = readWorkerFile(repository)
    const { seen = { firstRoot: root, root, inode } } = stored
    // A folder keeps its inode when it is moved, and gets a new one when it is copied.
    const isCopy = seen.root !== root && seen.inode !== inode
    if (isCopy) rmSync(progressDir(repository), { recursive: true, force: true })
    else if (seen.root !== root) await repository.git(['worktree', 'repair'])

    const { id, firstRoot } = isCopy ? { id: randomUUID(), firstRoot: root } : { ...stored, ...seen }
    writeWhole(fileOf(repository), JSON.stringify({ ...stored, id, seen: { firstRoot, root, inode } }))
    return createHash('sha256').update(`${id}:${firstRoot}`).digest('base64url').slice(0, 22)
  })
}
