import { extname, parse } from 'node:path'
import { requireHead, type Status } from '../../git/repository.ts'
import { UsageError } from '../../lib/errors.ts'
import { readLog } from '../plan/execution-log.ts'
import { FILES, type Plan, planFolder } from '../plan/folder.ts'
import { mayGrow } from '../plan/next-step.ts'
import { taskId, withStatusLine } from '../plan/task-file.ts'
import type { Run } from './run.ts'
import { isWholeRepository, scopeOf } from './scope.ts'
import { nameSome } from './tree.ts'

/** Refuses a plan that cannot be carried out before any work, and says what is unusual about one that can. */
export function checkPlan(run: Run, plan: Plan): void {
  readLog(run.folder, plan)
  run.verifyOf(plan)
  if (!run.agent.command || mayGrow(plan)) run.model.requireKey()
  if (isWholeRepository(plan)) run.say('The plan names no scope, so the scope is the whole repository.')
  for (const number of plan.steps.keys()) {
    if (plan.tasks.some((task) => task.number === number)) continue
    run.say(`${taskId({ number })} is in ${FILES.plan} but not in ${FILES.tasks}, so it is not run.`)
  }
}

/** Makes sure that a run in the user's own checkout takes none of their changes for its own. Returns its base commit. */
export async function startInPlace(run: Run, plan: Plan): Promise<string> {
  const { repository, tree, folder } = run
  const status = await repository.status()
  tree.leaveOut(tree.byPeople(status).filter((path) => isSourceOfPlan(repository.root, path)))
  if (plan.base) {
    await requireNoEditOutsideScope(run, plan, plan.base, status)
    return plan.base
  }
  const base = requireHead(repository, status)
  tree.requireClean(status)
  folder.edit(FILES.tasks, withStatusLine('Base commit', base))
  return base
}

/** A task.md that was planned from is rarely committed, and is no change to the project. */
function isSourceOfPlan(root: string, path: string): boolean {
  const folder = planFolder(root, parse(path).name)
  if (!/^\.(?:md|markdown|txt|json)$/i.test(extname(path)) || !(folder.isActive() || folder.isCompleted())) return false
  return /\.json$/i.test(path) === Boolean(folder.read().partial)
}

export const committedSince = ({ repository }: Run, base: string, { head }: Status): Promise<string[]> | string[] =>
  !head || head.startsWith(base) ? [] : repository.changedBetween(base, head)

/** A person's change outside the scope would be fed back as a stray, and the executor would undo it. */
async function requireNoEditOutsideScope(run: Run, plan: Plan, base: string, status: Status): Promise<void> {
  const { repository, tree, folder } = run
  const setBase = `set "Base commit" in ${folder.path(FILES.tasks)}`
  if (!(await repository.commitOf(base)))
    throw new UsageError(`The base commit ${base} is not in this repository; ${setBase}.`)
  const uncommitted = new Set(tree.uncommitted(status))
  const inScope = scopeOf(plan)
  const strays = tree.strays(status, await committedSince(run, base, status), inScope)
  const edited = tree.byPeople(status).filter((path) => !inScope(path))
  const theirs = [...strays.filter((path) => !uncommitted.has(path)), ...edited]
  if (theirs.length === 0) return
  const remedy = `Put them back, add them to the scope, or commit them and ${setBase} to that commit.`
  throw new UsageError(`Files outside the scope differ from the base commit: ${nameSome(theirs)}. ${remedy}`)
}
