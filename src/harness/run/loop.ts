import { isOpen } from '../plan/decisions.ts'
import { readLog, updateLog } from '../plan/execution-log.ts'
import { isWithin, PLANS, type Plan } from '../plan/folder.ts'
import { mayGrow, proposeStep } from '../plan/next-step.ts'
import { type Task, taskId } from '../plan/task-file.ts'
import type { Check } from './checks.ts'
import { runChecksInTree } from './checks-in-tree.ts'
import { describeProblems, type Problems, summaryOf } from './problems.ts'
import { lastChecksOf, recordNewStep, type TaskEnd } from './record.ts'
import type { Outcome, Run } from './run.ts'
import { scopeOf } from './scope.ts'
import { checkPlan, committedSince, startInPlace } from './start.ts'
import { noteFilesOfChecks, recoverPlan, type Turn, takeTask } from './task.ts'

export interface RunOptions {
  /** Do one task and stop. */
  step?: boolean | undefined
}

/** Carries out a plan in the user's own checkout, from wherever its files say that it stands. It commits nothing. */
export async function runPlan(run: Run, options: RunOptions = {}): Promise<Outcome> {
  recoverPlan(run)
  const plan = run.folder.read()
  const open = plan.decisions.filter(isOpen)
  if (open.length) return { end: 'waiting', open }
  checkPlan(run, plan)
  const base = await startInPlace(run, plan)
  return run.tree.whileAlive(() => runTasks(run, base, options))
}

async function runTasks(run: Run, base: string, { step }: RunOptions): Promise<Outcome> {
  const { folder } = run
  let checks = lastChecksOf(folder, folder.read())
  for (;;) {
    const plan = folder.read()
    const open = plan.decisions.filter(isOpen)
    if (open.length) return { end: 'waiting', open }
    const [next, ...later] = plan.tasks.filter(({ done }) => !done)
    if (!next && (await addStep(run, plan, checks))) continue

    const task = next ?? (plan.tasks.at(-1) as Task)
    const isLast = !next || (later.length === 0 && !mayGrow(plan))
    const turn: Turn = { plan, task, isLast, checks, inspect: (since) => inspect(run, turn, base, since) }
    const end = next ? await takeTask(run, turn) : await checkTickedPlan(run, turn)
    checks = end.checks
    if (end.blocker) return { end: 'blocked', blocker: `${taskId(task)}: ${end.blocker}`, checks }
    if (end.status === 'Waiting') continue
    // A person may have added a task or a decision while the checks ran.
    if (isLast && isSettled(folder.read())) return finish(run, plan, checks)
    if (step) return { end: 'paused' }
  }
}

const isSettled = ({ tasks, decisions }: Plan) => tasks.every(({ done }) => done) && !decisions.some(isOpen)

function finish({ folder }: Run, plan: Plan, checks: Check[]): Outcome {
  updateLog(folder, plan, checks.length ? 'verified' : 'unverified')
  folder.complete()
  return { end: 'done', checks, result: readLog(folder, plan).steps.at(-1)?.result }
}

/** Asks the model for a partial plan's next step. Returns whether it gave one. */
async function addStep({ folder, model }: Run, plan: Plan, checks: Check[]): Promise<boolean> {
  const step = mayGrow(plan) && (await proposeStep(model, plan, readLog(folder, plan), describeProblems({ checks })))
  if (step) recordNewStep(folder, plan, step)
  return Boolean(step)
}

/** The scope comes first, since the checks write files of their own. */
async function inspect(run: Run, { plan, isLast }: Turn, base: string, since?: number): Promise<Problems> {
  const status = await run.repository.status()
  const committed = await committedSince(run, base, status)
  const strays = run.tree.strays(status, committed, scopeOf(plan), since)
  if (strays.length) return { base, strays }
  const changed = [...committed, ...run.tree.uncommitted(status)].filter((path) => !isWithin(PLANS, path))
  if (isLast && changed.length === 0) return { isEmpty: true }
  const checks = await runChecksInTree(run, plan)
  await noteFilesOfChecks(run, plan, status)
  return { checks }
}

/** Every task is ticked, by hand or before the model said "done". If the work is wrong, the last task repairs it. */
async function checkTickedPlan(run: Run, turn: Turn): Promise<TaskEnd> {
  const problems = await turn.inspect()
  if (summaryOf(problems)) return takeTask(run, turn, { problems, attempts: 1 })
  return { status: 'Completed', output: '', checks: problems.checks ?? [], attempts: 0, durationMs: 0 }
}
