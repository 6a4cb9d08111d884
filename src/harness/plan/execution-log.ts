import { existsSync } from 'node:fs'
import { z } from 'zod'
import { FILES, type Plan, type PlanFolder, writeWhole } from './folder.ts'
import { readJson } from './json-file.ts'

const loggedStep = z.looseObject({
  number: z.number(),
  description: z.string(),
  result: z.string(),
  duration_ms: z.number(),
  /** How often the executor was called for this step: repairs, and new starts after a stop, count too. */
  attempts: z.number().default(1),
  checks: z
    .array(z.looseObject({ command: z.string(), passed: z.boolean(), ending: z.string(), output: z.string() }))
    .default([]),
})

const executionLog = z.looseObject({ task: z.string(), result: z.string(), steps: z.array(loggedStep) })

export type ExecutionLog = z.output<typeof executionLog>
export type LoggedStep = z.output<typeof loggedStep>
export type RunResult = 'running' | 'waiting' | 'failed' | 'verified' | 'unverified'

export const readLogFile = (file: string): ExecutionLog => readJson(file, executionLog)

export function readLog(folder: PlanFolder, plan: Plan): ExecutionLog {
  const file = folder.path(FILES.log)
  return existsSync(file) ? readLogFile(file) : { task: plan.partial?.task ?? plan.title, result: 'running', steps: [] }
}

/** A step has one entry, however often it ran: the last result, and the time of all attempts. */
export function updateLog(folder: PlanFolder, plan: Plan, result: RunResult, step?: LoggedStep): void {
  const log = readLog(folder, plan)
  const earlier = log.steps.find(({ number }) => number === step?.number)
  if (step && earlier) {
    const duration_ms = earlier.duration_ms + step.duration_ms
    const attempts = earlier.attempts + step.attempts
    Object.assign(earlier, step, { duration_ms, attempts })
  } else if (step) log.steps.push(step)
  writeWhole(folder.path(FILES.log), logText({ ...log, result }))
}

/** A line to each step, since the log is committed with the work and a reviewer has to scroll past it. */
function logText({ steps, ...head }: ExecutionLog): string {
  const fields = Object.entries(head).map(([name, value]) => `  ${JSON.stringify(name)}: ${JSON.stringify(value)},`)
  const rows = steps.map((step) => `    ${JSON.stringify(step)}`).join(',\n')
  return ['{', ...fields, '  "steps": [', rows, '  ]', '}', ''].join('\n')
}
