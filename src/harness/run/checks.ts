import { renderPrompt } from '../../model/prompt-file.ts'
import { shorten } from '../plan/text.ts'
import { type ProcessOptions, runProcess } from './process.ts'

const OUTPUT_LENGTH = 6000
/** The shell's codes for "not executable" and "not found". */
const CANNOT_RUN = [126, 127]

export interface Check {
  command: string
  passed: boolean
  cannotRun: boolean
  ending: string
  output: string
}

/** What is fed back to an executor. */
export interface Problems {
  base?: string
  strays?: string[]
  refused?: string[]
  /** Decisions that it asked for again, in place of doing the task. */
  askedAgain?: string[]
  checks?: Check[]
}

export const describeProblems = (problems: Problems): string => renderPrompt('task-problems', problems)

/** Runs every command, one after another, so that a repair hears of all that fails. */
export async function runChecks(commands: string[], options: ProcessOptions, redact: (text: string) => string) {
  const checks: Check[] = []
  for (const command of commands) {
    const { code, ending, stdout, stderr } = await runProcess(['sh', '-c', command], options)
    const output = shorten(redact(`${stdout}\n${stderr}`.trim()), OUTPUT_LENGTH)
    const cannotRun = CANNOT_RUN.includes(code ?? 0)
    checks.push({ command: redact(command), passed: code === 0, cannotRun, ending, output })
  }
  return checks
}
