import { type Repository, requireHead } from '../../git/repository.ts'
import { Fault, UsageError } from '../../lib/errors.ts'
import { planFolder } from '../plan/folder.ts'
import { recoverPlan } from '../run/loop.ts'
import { openRun, type Run } from '../run/run.ts'
import { scopeOf } from '../run/scope.ts'
import { uncommittedError } from '../run/tree.ts'
import { changeMemo, readMemo } from './memo.ts'
import type { Worker } from './worker.ts'

const PREFIX = 'issue-triage/'

export const branchOf = (slug: string): string => `${PREFIX}${slug}`

export const hasBranch = (repository: Repository, slug: string): Promise<boolean> =>
  repository.has(`refs/heads/${branchOf(slug)}`)

export const runOf = (worker: Worker, slug: string): Run =>
  openRun(worker, worker.repository, planFolder(worker.repository.root, slug))

/** Makes sure that going to the branch, and committing there, takes nothing of a person's along. */
export async function prepare(worker: Worker, slug: string): Promise<void> {
  const { repository } = worker
  if (readMemo(repository).away?.slug !== slug) await goHome(worker)
  const { tree } = runOf(worker, slug)
  const status = await repository.status()
  const isThere = status.branch === branchOf(slug)
  const paths = isThere ? tree.byPeople(status) : tree.uncommitted(status)
  if (paths.length) throw uncommittedError(repository, paths)
  requireHead(repository, status)
  if (!isThere && status.branch?.startsWith(PREFIX)) {
    throw new UsageError(
      `${repository.root} is on ${status.branch}. Switch to the branch that new work should start from.`,
    )
  }
}

export async function enter(worker: Worker, slug: string): Promise<void> {
  const { repository } = worker
  const { branch: current, head = '' } = await repository.status()
  const branch = branchOf(slug)
  if (current === branch) return
  changeMemo(repository, () => ({ away: { slug, home: current ? [current] : ['--detach', head] } }))
  // A branch that has been merged starts again from here, which loses nothing.
  const hasOwnWork = (await hasBranch(repository, slug)) && !(await repository.isMerged(`refs/heads/${branch}`))
  await repository.switchTo(...(hasOwnWork ? [branch] : ['--force-create', branch]))
}

/** Commits the plan and the executor's changes inside the scope. A stray may be a person's, so it stays as it is. */
export async function commitWork(worker: Worker, { folder, tree }: Run, message: string, evenIfEmpty: boolean) {
  const status = await worker.repository.status()
  if (status.branch !== branchOf(folder.slug)) {
    throw new Fault(
      'issue',
      `The checkout was switched to ${status.branch ?? 'a commit'} during the task, so nothing was committed.`,
    )
  }
  const [inScope, people] = [scopeOf(folder.read()), new Set(tree.byPeople(status))]
  const work = tree.uncommitted(status).filter((path) => inScope(path) && !people.has(path))
  const plan = status.changes.map(({ path }) => path).filter(folder.holds)
  if (evenIfEmpty || work.length + plan.length > 0)
    await worker.repository.commit([...work, ...plan], message, worker.name)
}

/** Commits what is unfinished, and goes back to where the worker came from, unless that would take changes along. */
export async function goHome(worker: Worker): Promise<void> {
  const { repository } = worker
  const { away } = readMemo(repository)
  if (!away) return
  const run = runOf(worker, away.slug)
  if ((await repository.status()).branch === branchOf(away.slug)) {
    recoverPlan(run)
    if (run.folder.isActive() || run.folder.isCompleted()) {
      await commitWork(worker, run, `${away.slug.toUpperCase()}: unfinished work`, false)
    }
    const left = run.tree.uncommitted(await repository.status())
    if (left.length)
      return worker.say(`Staying on ${branchOf(away.slug)}. ${uncommittedError(repository, left).message}`)
    await repository.switchTo(...away.home)
  }
  changeMemo(repository, () => ({ away: undefined }))
}
