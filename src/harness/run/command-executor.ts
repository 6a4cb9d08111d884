import { renderPrompt } from '../../model/prompt-file.ts'
import { raisedIn } from '../plan/decisions.ts'
import { PLANS } from '../plan/folder.ts'
import { shorten } from '../plan/text.ts'
import type { Executor } from './executor.ts'
import { runProcess } from './process.ts'

const REASON_LENGTH = 1000

/** Any agent CLI: the prompt goes to its standard input, and its standard output is the result. */
export const commandExecutor =
  (command: string[], redact: (text: string) => string): Executor =>
  async ({ prompt, plan, process }) => {
    const input = renderPrompt('task-command', { task: prompt, plans: PLANS })
    const { code, ending, stdout, stderr } = await runProcess(command, { ...process, input })
    const output = redact(stdout)
    const reason = shorten(redact(stderr) || output, REASON_LENGTH)
    return {
      output,
      questions: raisedIn(saidIn(output), plan.decisions),
      blocker: code === 0 ? undefined : `The executor failed (${ending}). ${reason}`.trim(),
    }
  }

/** A CLI that was told to print JSON, whole or by the line, has its words inside strings. */
export function saidIn(output: string): string {
  return (stringsIn(output) ?? output.split('\n').flatMap((line) => stringsIn(line) ?? line)).join('\n')
}

function stringsIn(json: string): string[] | undefined {
  if (!/^[{[]/.test(json)) return undefined
  const strings: string[] = []
  try {
    JSON.parse(json, (_, value) => typeof value === 'string' && strings.push(value))
    return strings
  } catch {
    return undefined
  }
}
