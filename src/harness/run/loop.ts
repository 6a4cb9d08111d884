import { requireHead } from '../../git/repository.ts'
import { UsageError } from '../../lib/errors.ts'
import { isOpen } from '../plan/decisions.ts'
import { readLog, updateLog } from '../plan/execution-log.ts'
import { FILES, type Plan } from '../plan/folder.ts'
import { mayGrow, proposeStep } from '../plan/next-step.ts'
import { type Task, taskId, taskLabel, withStatusLine } from '../plan/task-file.ts'
import { type Check, describeProblems } from './checks.ts'
import { recordEnd, recordNewStep, recordStart } from './record.ts'
import type { Outcome, Run } from './run.ts'
import { isWholeRepository, scopeOf } from './scope.ts'
import { blockerOf, doTask, inspect, isWrong, keepQuestions, type TaskEnd, type Turn } from './task.ts'
import { nameSome } from './tree.ts'

export interface Hooks {
  /** Asked before each task; `false` pauses the run. */
  mayStart?: (tasksDone: number) => boolean | Promise<boolean>
  /** Called once a task is recorded as finished, and for the last one once the plan has moved. */
  afterTask?: (task: Task, plan: Plan) => Promise<void>
}

/** Undoes what an executor did to the plan before the runner was killed. It must come before any other edit. */
export const recoverPlan = (run: Run): void => void keepQuestions(run, run.guard.recover())

/** Carries out a plan from wherever its files say that it stands. */
export async function runPlan(run: Run, hooks: Hooks = {}): Promise<Outcome> {
  recoverPlan(run)
  const plan = run.folder.read()
  const open = plan.decisions.filter(isOpen)
  if (open.length) return { end: 'waiting', open }
  // A log that cannot be read is refused before any work, not after it.
  readLog(run.folder, plan)
  if (!run.agent.command || mayGrow(plan)) run.model.requireKey()
  const base = plan.base ? await resume(run, plan, plan.base) : await begin(run)
  announce(run, plan)
  return run.tree.whileAlive(() => loop(run, base, hooks))
}

async function begin({ repository, tree, folder }: Run): Promise<string> {
  const status = await repository.status()
  const base = requireHead(repository, status)
  tree.requireClean(status)
  folder.edit(FILES.tasks, withStatusLine('Base commit', base))
  return base
}

/** A person's change outside the scope would be fed back as a stray, and the executor would undo it. */
async function resume({ repository, tree, folder }: Run, plan: Plan, base: string): Promise<string> {
  const setBase = `set "Base commit" in ${folder.path(FILES.tasks)}`
  if (!(await repository.has(base)))
    throw new UsageError(`The base commit ${base} is not in this repository; ${setBase}.`)
  const status = await repository.status()
  const uncommitted = new Set(tree.uncommitted(status))
  const edited = new Set(tree.byPeople(status))
  const inScope = scopeOf(plan)
  const committed = (await tree.strays(status, base, inScope)).filter((path) => !uncommitted.has(path))
  const theirs = [...committed, ...[...edited].filter((path) => !inScope(path))]
  if (theirs.length === 0) return base
  const remedy = `Put them back, add them to the scope, or commit them and ${setBase} to that commit.`
  throw new UsageError(`Files outside the scope differ from the base commit: ${nameSome(theirs)}. ${remedy}`)
}

function announce({ say }: Run, plan: Plan): void {
  if (isWholeRepository(plan)) say('The plan names no scope, so the scope is the whole repository.')
  for (const number of plan.steps.keys()) {
    if (plan.tasks.some((task) => task.number === number)) continue
    say(`${taskId({ number })} is in ${FILES.plan} but not in ${FILES.tasks}, so it is not run.`)
  }
}

async function loop(run: Run, base: string, { mayStart, afterTask }: Hooks): Promise<Outcome> {
  const { folder } = run
  let checks: Check[] | undefined
  for (let tasksDone = 0; ; ) {
    const allowed = (await mayStart?.(tasksDone)) ?? true
    const plan = folder.read()
    const open = plan.decisions.filter(isOpen)
    if (!allowed) return { end: 'paused' }
    if (open.length) return { end: 'waiting', open }
    checks ??= lastChecksOf(run, plan)
    const [task, ...later] = plan.tasks.filter(({ done }) => !done)
    if (!task && (await grow(run, plan, checks))) continue

    const isLast = !task || (later.length === 0 && !mayGrow(plan))
    const turn = { plan, base, isLast, checks, task: task ?? (plan.tasks.at(-1) as Task) }
    const end = task ? await take(run, turn) : await closeOff(run, turn)
    checks = end.checks
    if (end.blocker) return { end: 'blocked', blocker: `${taskId(turn.task)}: ${end.blocker}`, checks }
    if (end.status === 'Waiting') return { end: 'waiting', open: folder.read().decisions.filter(isOpen) }
    // A person may have added a task or a decision while the checks ran.
    const finished = isLast && isSettled(folder.read())
    if (finished) {
      updateLog(folder, plan, checks.length ? 'verified' : 'unverified')
      folder.complete()
    }
    await afterTask?.(turn.task, plan)
    if (finished) return { end: 'done', checks }
    tasksDone++
  }
}

const isSettled = ({ tasks, decisions }: Plan) => tasks.every(({ done }) => done) && !decisions.some(isOpen)

/** How a plan in `completed/` ended. A person may have moved it there, and then no check has vouched for it. */
export function outcomeOfCompleted(run: Run): Extract<Outcome, { end: 'done' | 'blocked' }> {
  const plan = run.folder.read()
  if (!isSettled(plan)) {
    const blocker = `${run.folder.completed} has an unticked task or an open decision. Move it back to active/.`
    return { end: 'blocked', blocker, checks: [] }
  }
  const isVerified = readLog(run.folder, plan).result === 'verified'
  return { end: 'done', checks: isVerified ? lastChecksOf(run, plan).filter(({ passed }) => passed) : [] }
}

/** What the checks said before the run was last stopped. */
function lastChecksOf({ folder }: Run, plan: Plan): Check[] {
  return (readLog(folder, plan).steps.at(-1)?.checks ?? []).map((check) => ({ ...check, cannotRun: false }))
}

async function grow({ folder, model }: Run, plan: Plan, checks: Check[]): Promise<boolean> {
  const step = mayGrow(plan) && (await proposeStep(model, plan, readLog(folder, plan), describeProblems({ checks })))
  if (step) recordNewStep(folder, plan, step)
  return Boolean(step)
}

async function take(run: Run, turn: Turn): Promise<TaskEnd> {
  const { plan, task } = turn
  const steps = plan.tasks.filter(({ number }) => number > 0)
  const total = mayGrow(plan) ? `at most ${plan.partial?.total_steps}` : steps.length
  run.say(`${taskLabel(task)} (${steps.indexOf(task) + 1} of ${total})`)
  recordStart(run.folder, task)
  const end = await doTask(run, turn)
  recordEnd(run.folder, plan, task, end)
  run.say(`${taskId(task)}: ${end.status.toLowerCase()} after ${(end.durationMs / 1000).toFixed(1)} s.`)
  return end
}

/** Every task is ticked, by hand or before the model said "done". That proves nothing: the last one answers for the checks. */
async function closeOff(run: Run, turn: Turn): Promise<TaskEnd> {
  const problems = await inspect(run, turn)
  const { checks = [] } = problems
  const passed: TaskEnd = { status: 'Completed', output: '', checks, attempts: 0, durationMs: 0 }
  if (!isWrong(problems, true)) return passed
  if (!checks.some(({ cannotRun }) => cannotRun)) return take(run, { ...turn, problems })
  const blocked: TaskEnd = { ...passed, status: 'Blocked', blocker: blockerOf(problems) }
  recordEnd(run.folder, turn.plan, turn.task, blocked)
  return blocked
}
