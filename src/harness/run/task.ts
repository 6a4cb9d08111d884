import type { Status } from '../../git/repository.ts'
import { Fault } from '../../lib/errors.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import { decisionLines, type Question, sameQuestion } from '../plan/decisions.ts'
import { readLog } from '../plan/execution-log.ts'
import { FILES, type Plan } from '../plan/folder.ts'
import { mayGrow } from '../plan/next-step.ts'
import { addedIn, withDecision } from '../plan/plan-file.ts'
import { type Task, taskId, taskLabel } from '../plan/task-file.ts'
import type { Check } from './checks.ts'
import type { Attempt } from './executor.ts'
import type { Reclaimed } from './plan-guard.ts'
import { blockerOf, canBeRepaired, describeProblems, type Problems, summaryOf } from './problems.ts'
import { recordEnd, recordStart, type TaskEnd } from './record.ts'
import type { Run } from './run.ts'
import { scopeOf } from './scope.ts'
import { withoutSecrets } from './secrets.ts'
import { pathsOf } from './tree.ts'

const MOST_REPAIRS = 2

export interface Turn {
  plan: Plan
  task: Task
  /** The checks must pass after the last task only. */
  isLast: boolean
  /** How the checks went before this turn. */
  checks: Check[]
  /** Finds what is wrong with the work. `since` is when the task started. */
  inspect: (since?: number) => Promise<Problems>
  /** More that the executor should know, as Markdown. */
  background?: string
  /** Called before the executor gets the task again. It may throw, to prevent that. */
  beforeRepair?: () => Promise<void>
}

/** For a task that was ticked, and then turned out to be wrong. `attempts` is how many it has had. */
export interface Repair {
  problems: Problems
  attempts: number
}

/** Has the executor do one task, with at most two repairs, and records how it ended. */
export async function takeTask(run: Run, turn: Turn, repair?: Repair): Promise<TaskEnd> {
  const { plan, task } = turn
  const steps = plan.tasks.filter(({ number }) => number > 0)
  const total = mayGrow(plan) ? `at most ${plan.partial?.total_steps}` : steps.length
  if (!repair) run.say(`${taskLabel(task)} (${steps.indexOf(task) + 1} of ${total})`)
  recordStart(run.folder, task)
  const end = await attemptUntilRight(run, turn, repair)
  recordEnd(run.folder, plan, task, end)
  run.say(`${taskId(task)}: ${end.status.toLowerCase()} after ${(end.durationMs / 1000).toFixed(1)} s.`)
  return end
}

async function attemptUntilRight(run: Run, turn: Turn, repair: Repair | undefined): Promise<TaskEnd> {
  const started = performance.now()
  const since = run.tree.now()
  let problems = repair?.problems
  let attempts = 0
  // With no repair left, the task ends with what the executor said last.
  let output = (repair && readLog(run.folder, turn.plan).steps.at(-1)?.result) ?? ''
  const end = (status: TaskEnd['status'], more: Partial<TaskEnd> = {}): TaskEnd => {
    return { status, output, checks: [], attempts, durationMs: Math.ceil(performance.now() - started), ...more }
  }
  for (;;) {
    if (problems) {
      const repairNumber = attempts + (repair?.attempts ?? 0)
      if (repairNumber > MOST_REPAIRS || !canBeRepaired(problems))
        return end('Blocked', { checks: problems.checks ?? [], blocker: blockerOf(problems), problems })
      await turn.beforeRepair?.()
      run.say(`${taskId(turn.task)}: ${summaryOf(problems)} Repair ${repairNumber} of ${MOST_REPAIRS}.`)
    }
    const attempted = await attempt(run, turn, problems, since)
    output = attempted.output
    attempts++
    if (attempted.blocker) return end('Blocked', { blocker: attempted.blocker })
    if (attempted.isWaiting) return end('Waiting')
    problems = attempted.faults ?? (await turn.inspect(since))
    if (!summaryOf(problems, turn.isLast)) return end('Completed', { checks: problems.checks ?? [] })
  }
}

async function attempt(run: Run, turn: Turn, problems: Problems | undefined, since: number) {
  const { plan } = turn
  const reclaim = run.guard.watch()
  const assignment = { prompt: run.redact(promptFor(run, turn, problems)), plan, process: run.process }
  const attempted = await run.execute(assignment).catch((error): Attempt => {
    // An outage says nothing about the task, so it is not recorded as a blocker.
    if (error instanceof Fault && !error.transient) return { output: '', blocker: error.message }
    keepQuestions(run, reclaim())
    run.tree.afterExecutor(scopeOf(plan))
    throw error
  })
  const { isWaiting, settled } = keepQuestions(run, reclaim(), attempted.questions)
  run.tree.afterExecutor(scopeOf(plan))

  let faults: Problems | undefined
  if (attempted.refused?.length) faults = { refused: attempted.refused }
  else if (settled.length && run.tree.changedSince(await run.repository.status(), since).length === 0)
    faults = { askedAgain: decisionLines(settled) }
  const output = await withoutSecrets(attempted.output, run.redact)
  const blocker = attempted.blocker && (await withoutSecrets(attempted.blocker, run.redact))
  return { output, blocker, isWaiting, faults }
}

/** Undoes what an executor did to the plan before the runner was killed. It must come before any other edit. */
export const recoverPlan = (run: Run): void => void keepQuestions(run, run.guard.recover())

/** Of an executor's edits to the plan only new rows survive, as Open. `settled` are those that it asked again. */
function keepQuestions({ folder, say }: Run, { plan, copies }: Reclaimed, printed: Question[] = []) {
  const kept = copies.join(', ')
  if (kept) say(`The plan was edited during the task. It is put back, and the edits are kept in ${kept}.`)
  const known = plan || printed.length ? folder.read().decisions : []
  const asked = [...(plan ? addedIn(plan, known) : []), ...printed]
  const fresh = asked.filter((row, at) => ![...known, ...asked.slice(0, at)].some((other) => sameQuestion(row, other)))
  if (fresh.length) folder.edit(FILES.plan, ...fresh.map(withDecision))
  return {
    isWaiting: fresh.length > 0,
    settled: known.filter((row) => asked.some((other) => sameQuestion(row, other))),
  }
}

function promptFor(run: Run, { plan, task, isLast, checks, background }: Turn, problems: Problems | undefined): string {
  const { packageDir } = run.repository
  return renderPrompt('task', {
    title: plan.title,
    rules: plan.rules,
    decisions: decisionLines(plan.decisions),
    background,
    stateLog: plan.stateLog,
    checks: problems ? '' : describeProblems({ checks }),
    label: taskLabel(task),
    detail: detailOf(plan, task),
    notes: task.notes,
    verify: run.verifyOf(plan),
    checksDir: packageDir === '.' ? undefined : packageDir,
    isLast,
    later: plan.tasks.filter(({ done, number }) => !done && number !== task.number).length,
    problems: problems ? describeProblems(problems) : '',
  })
}

/** A person may have reworded the task in one file only, so the executor hears both. */
function detailOf({ steps }: Plan, { number, title }: Task): string {
  const step = steps.get(number)
  return [step?.title === title ? '' : step?.title, step?.detail].filter(Boolean).join('\n')
}

/** Call this after the checks have run where the executor works. What has changed since `before` is theirs. */
export async function noteFilesOfChecks(run: Run, plan: Plan, before: Status): Promise<void> {
  if (run.verifyOf(plan).length === 0) return
  run.tree.afterChecks(pathsOf(before.changes), await run.repository.status(), scopeOf(plan))
}
