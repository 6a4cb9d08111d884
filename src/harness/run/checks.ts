import { shorten } from '../plan/text.ts'
import { type ProcessOptions, runProcess } from './process.ts'
import { withoutSecrets } from './secrets.ts'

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

type Redact = (text: string) => string

export const failedOf = (checks: Check[] = []): Check[] => checks.filter(({ passed }) => !passed)

export async function runCheck(command: string, options: ProcessOptions, redact: Redact): Promise<Check> {
  const { code, ending, stdout, stderr } = await runProcess(['sh', '-c', command], options)
  const passed = code === 0
  const output = passed ? '' : shorten(await withoutSecrets(`${stdout}\n${stderr}`.trim(), redact), OUTPUT_LENGTH)
  return { command: redact(command), passed, cannotRun: CANNOT_RUN.includes(code ?? 0), ending, output }
}

/** Runs every command, one after another, so that a repair hears of all that fails. */
export async function runChecks(commands: string[], options: ProcessOptions, redact: Redact): Promise<Check[]> {
  const checks: Check[] = []
  for (const command of commands) checks.push(await runCheck(command, options, redact))
  return checks
}
