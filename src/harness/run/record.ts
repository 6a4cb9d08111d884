import { oneLine } from '../../lib/text.ts'
import { readLog, updateLog } from '../plan/execution-log.ts'
import { FILES, type Plan, type PlanFolder } from '../plan/folder.ts'
import { today } from '../plan/new-plan.ts'
import { mayGrow } from '../plan/next-step.ts'
import { type Step, withLogEntry, withStep } from '../plan/plan-file.ts'
import { type Task, taskId, withStatusLine, withTask, withTaskStatus } from '../plan/task-file.ts'
import { shorten } from '../plan/text.ts'
import type { Check } from './checks.ts'
import type { Problems } from './problems.ts'

export interface TaskEnd {
  status: 'Completed' | 'Waiting' | 'Blocked'
  output: string
  blocker?: string | undefined
  /** What was still wrong after the repairs. A blocker with none comes from the executor itself. */
  problems?: Problems | undefined
  checks: Check[]
  attempts: number
  durationMs: number
}

const LENGTHS = { board: 200, stateLog: 600, executionLog: 20_000 }
const RESULTS = { Completed: 'running', Waiting: 'waiting', Blocked: 'failed' } as const

const current = (name: string) => [withStatusLine('Last updated', today()), withStatusLine('Current task', name)]

export function recordStart(folder: PlanFolder, task: Task): void {
  folder.edit(FILES.tasks, withTaskStatus(task, 'In progress'), ...current(taskId(task)))
}

/** The checkbox is written last: until then, a run that is killed does the task again. */
export function recordEnd(folder: PlanFolder, plan: Plan, task: Task, end: TaskEnd): void {
  const { status, output, blocker, checks } = end
  updateLog(folder, plan, RESULTS[status], {
    number: task.number,
    description: descriptionOf(plan, task),
    result: shorten([output, blocker].filter(Boolean).join('\n\n'), LENGTHS.executionLog),
    duration_ms: end.durationMs,
    attempts: end.attempts,
    checks: checks.map(({ command, passed, ending, output }) => ({
      command,
      passed,
      ending,
      output: passed ? '' : output,
    })),
  })
  const text = oneLine(blocker ?? output) || 'The executor printed nothing.'
  const next = status === 'Completed' ? plan.tasks.find((other) => !other.done && other.number !== task.number) : task
  const result = `${shorten(text, LENGTHS.stateLog)}${tally(checks)}`
  folder.edit(FILES.plan, withLogEntry({ task, status, result, next: nextStart(plan, next, status) }))
  const note = { label: blocker ? 'Blocker' : 'Result', text: shorten(text, LENGTHS.board) } as const
  const ticked = withTaskStatus(task, status, status === 'Waiting' ? undefined : note)
  folder.edit(FILES.tasks, ticked, ...current(next ? taskId(next) : 'none'))
}

/** An author's step is logged as it was given, line breaks and all. */
function descriptionOf({ partial }: Plan, { number, title }: Task): string {
  const given = partial?.initial_steps[number - 1]?.description
  return given && oneLine(given.split('\n')[0] ?? '') === title ? given : title
}

const tally = (checks: Check[]) =>
  checks.length ? ` (Checks: ${checks.filter(({ passed }) => passed).length} of ${checks.length} passed.)` : ''

function nextStart(plan: Plan, next: Task | undefined, status: TaskEnd['status']): string {
  // The row stays when a task is added or repaired later, so it must still be true then.
  if (!next) return mayGrow(plan) ? 'The next step, if one is proposed' : 'The final checks, and what they call for'
  const when = { Completed: '', Waiting: ' again, once every decision is made', Blocked: ' again, once this is mended' }
  return `${taskId(next)}${when[status]}`
}

/** What the checks said after the task that ran last. */
export function lastChecksOf(folder: PlanFolder, plan: Plan): Check[] {
  return (readLog(folder, plan).steps.at(-1)?.checks ?? []).map((check) => ({ ...check, cannotRun: false }))
}

export function recordNewStep(folder: PlanFolder, plan: Plan, step: Step): void {
  const number = Math.max(...plan.tasks.map((task) => task.number), ...plan.steps.keys()) + 1
  folder.edit(FILES.plan, withStep(number, step))
  folder.edit(FILES.tasks, withTask({ number, title: step.title }))
}
