import type { Status } from '../../git/repository.ts'
import { Fault } from '../../lib/errors.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import { decisionLines, type Question, sameQuestion } from '../plan/decisions.ts'
import { FILES, type Plan } from '../plan/folder.ts'
import { addedIn, withDecision } from '../plan/plan-file.ts'
import { type Task, taskId, taskLabel } from '../plan/task-file.ts'
import { shorten } from '../plan/text.ts'
import { type Check, describeProblems, type Problems, runChecks } from './checks.ts'
import type { Attempt } from './executor.ts'
import type { Reclaimed } from './plan-guard.ts'
import type { Run } from './run.ts'
import { scopeOf } from './scope.ts'
import { nameSome } from './tree.ts'

const MOST_REPAIRS = 2
const REASON_LENGTH = 1000

export interface Turn {
  plan: Plan
  base: string
  task: Task
  /** The checks must pass after the last task only. */
  isLast: boolean
  /** How the checks went before this turn. */
  checks: Check[]
  /** Given when a finished task turns out to be the last, and wrong. */
  problems?: Problems | undefined
}

export interface TaskEnd {
  status: 'Completed' | 'Waiting' | 'Blocked'
  output: string
  blocker?: string | undefined
  checks: Check[]
  attempts: number
  durationMs: number
}

/** Has the executor do one task, and repair it at most twice. */
export async function doTask(run: Run, turn: Turn): Promise<TaskEnd> {
  const started = performance.now()
  const since = run.tree.now()
  let { problems } = turn
  for (let attempts = 1, repairs = problems ? 1 : 0; ; attempts++, repairs++) {
    if (problems) run.say(`${taskId(turn.task)}: ${summaryOf(problems)} Repair ${repairs} of ${MOST_REPAIRS}.`)
    const { output, blocker, isWaiting, faults } = await attempt(run, turn, problems, since)
    const end = (status: TaskEnd['status'], checks: Check[] = [], blocker?: string): TaskEnd => {
      return { status, output, blocker, checks, attempts, durationMs: Math.ceil(performance.now() - started) }
    }
    if (blocker) return end('Blocked', [], blocker)
    if (isWaiting) return end('Waiting')
    const found = faults ?? (await inspect(run, turn, since))
    const { checks = [] } = found
    if (!isWrong(found, turn.isLast)) return end('Completed', checks)
    if (repairs === MOST_REPAIRS || checks.some(({ cannotRun }) => cannotRun))
      return end('Blocked', checks, blockerOf(found))
    problems = found
  }
}

async function attempt(run: Run, turn: Turn, problems: Problems | undefined, since: number) {
  const { plan } = turn
  const reclaim = run.guard.watch()
  const assignment = { prompt: run.redact(promptFor(run, turn, problems)), plan, process: run.process }
  const attempted = await run.execute(assignment).catch((error): Attempt => {
    if (error instanceof Fault) return { output: '', blocker: error.message }
    throw error
  })
  const { isWaiting, settled } = keepQuestions(run, reclaim(), attempted.questions)
  run.tree.afterExecutor(scopeOf(plan))
  const isIdle = settled.length > 0 && run.tree.changedSince(await run.repository.status(), since).length === 0
  const { output, blocker, refused } = attempted
  const faults: Problems | undefined = refused?.length
    ? { refused }
    : isIdle
      ? { askedAgain: decisionLines(settled) }
      : undefined
  return { output, blocker, isWaiting, faults }
}

/** Of an executor's edits to the plan only new rows survive, as Open. `settled` are those that it asked again. */
export function keepQuestions({ folder, say }: Run, { plan, copies }: Reclaimed, printed: Question[] = []) {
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

function promptFor(run: Run, { plan, task, isLast, checks }: Turn, problems: Problems | undefined): string {
  return renderPrompt('task', {
    title: plan.title,
    rules: plan.rules,
    decisions: decisionLines(plan.decisions),
    stateLog: plan.stateLog,
    checks: problems ? '' : describeProblems({ checks }),
    label: taskLabel(task),
    detail: detailOf(plan, task),
    notes: task.notes,
    verify: run.verifyOf(plan),
    isLast,
    problems: problems ? describeProblems(problems) : '',
  })
}

/** A person may have reworded the task in one file only, so the executor hears both. */
function detailOf({ steps }: Plan, { number, title }: Task): string {
  const step = steps.get(number)
  return [step?.title === title ? '' : step?.title, step?.detail].filter(Boolean).join('\n')
}

/** The scope comes first: the checks' own files are told from strays by being new after the checks. */
export async function inspect(run: Run, { plan, base }: Turn, since?: number): Promise<Problems> {
  const before = await run.repository.status()
  const strays = await run.tree.strays(before, base, scopeOf(plan), since)
  return strays.length ? { base, strays } : { checks: await verify(run, plan, before) }
}

async function verify(run: Run, plan: Plan, before: Status): Promise<Check[]> {
  const commands = run.verifyOf(plan)
  if (!commands.length) return []
  const checks = await runChecks(commands, run.process, run.redact)
  run.tree.afterChecks(before, await run.repository.status(), scopeOf(plan))
  return checks
}

const failing = ({ checks = [] }: Problems) => checks.filter(({ passed }) => !passed)

export const isWrong = (problems: Problems, isLast: boolean): boolean =>
  Boolean(problems.strays?.length || problems.refused || problems.askedAgain || (isLast && failing(problems).length))

function summaryOf(problems: Problems): string {
  if (problems.strays?.length) return `Files outside the scope have changed: ${nameSome(problems.strays)}.`
  if (problems.askedAgain) return 'The executor changed nothing, and asked what is decided already.'
  if (problems.refused) return `The model tried to write where it may not: ${nameSome(problems.refused)}.`
  return failing(problems)
    .map(({ command, ending, cannotRun }) => `A check ${cannotRun ? 'cannot run' : 'failed'} (${ending}): ${command}.`)
    .join(' ')
}

export function blockerOf(problems: Problems): string {
  const output = failing(problems).map((check) => check.output)
  return `${summaryOf(problems)}\n${shorten(output.join('\n'), REASON_LENGTH)}`.trim()
}
