import { createHash, randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Repository } from '../../git/repository.ts'
import { Post } from '../../triage/index.ts'
import { writeWhole } from '../plan/folder.ts'
import { readJson } from '../plan/json-file.ts'

const memoSchema = z.object({
  id: z.string(),
  /** While it is on an issue's branch: where it came from, as arguments for `git switch`. */
  away: z.object({ slug: z.string(), home: z.array(z.string()) }).optional(),
  /** By the id of the claim's comment: the runs that have a plan, and the closing comments of those that ended. */
  planned: z.array(z.string()),
  endings: z.record(z.string(), Post),
})

type Memo = z.output<typeof memoSchema>

const fileOf = ({ privateDir }: Repository) => join(privateDir, 'worker.json')

/** What a worker must still know after a kill, and the tracker cannot tell it. */
export function readMemo(repository: Repository): Memo {
  const file = fileOf(repository)
  if (!existsSync(file)) writeWhole(file, JSON.stringify({ id: randomUUID(), planned: [], endings: {} }))
  return readJson(file, memoSchema)
}

/** Names this checkout in claims, so that it knows its own after a restart. A copy of it has another path, and so another name. */
export const checkoutId = (repository: Repository): string =>
  createHash('sha256')
    .update(`${readMemo(repository).id}:${repository.root}`)
    .digest('base64url')
    .slice(0, 22)

export function changeMemo(repository: Repository, change: (memo: Memo) => Partial<Memo>): void {
  const memo = readMemo(repository)
  writeWhole(fileOf(repository), JSON.stringify({ ...memo, ...change(memo) }))
}
