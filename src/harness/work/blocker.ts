import type { ShortList, StopReason } from '../../triage/index.ts'
import { taskId } from '../plan/task-file.ts'
import { failedOf } from '../run/checks.ts'
import { outputOf, type Problems } from '../run/problems.ts'
import type { TaskEnd } from '../run/record.ts'

const MOST_LISTED = 30

export const shortListOf = (items: string[], most = MOST_LISTED): ShortList => ({
  items: items.slice(0, most),
  more: Math.max(0, items.length - most),
})

type Details = { names?: string[]; quotes?: string[] }

/** Ends a run. The message is for the worker's log; `reason` is worded for the reporter. */
export class Blocker extends Error {
  readonly reason: StopReason

  constructor(cause: StopReason['cause'], message: string, { names = [], quotes = [] }: Details = {}) {
    super(message)
    this.reason = { cause, names: shortListOf(names), quotes: quotes.filter((quote) => quote.trim()) }
  }
}

export function blockerOfTask(task: { number: number }, { blocker, problems, output }: TaskEnd): Blocker {
  const message = `${taskId(task)}: ${blocker}`
  if (!problems)
    return new Blocker('agent', message, { quotes: [blocker?.replace(/^The executor failed \(.*?\)\. ?/, '') ?? ''] })
  const { cause, ...details } = causeOf(problems, output)
  return new Blocker(cause, message, details)
}

function causeOf(problems: Problems, agentOutput: string): Details & Pick<StopReason, 'cause'> {
  const { strays = [], refused = [], inOtherRepository = [], secrets = [], unmet = [] } = problems
  if (strays.length || refused.length) return { cause: 'scope', names: [...strays, ...refused] }
  // An agent that did nothing usually says why.
  if (problems.isEmpty || problems.askedAgain) return { cause: 'empty', quotes: [agentOutput] }
  if (inOtherRepository.length) return { cause: 'submodule', names: inOtherRepository }
  if (secrets.length) return { cause: 'secret', names: [...new Set(secrets.map(({ path }) => path))] }
  if (unmet.length) return { cause: 'unmet', quotes: unmet.map(({ text, why }) => `${text} — ${why}`) }
  const names = failedOf(problems.checks).map(({ command }) => command)
  return { cause: 'checks', names, quotes: [outputOf(problems)] }
}
