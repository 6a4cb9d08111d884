import { renderPrompt } from '../../model/prompt-file.ts'
import { shorten } from '../plan/text.ts'
import { type Check, failedOf } from './checks.ts'
import { nameSome } from './tree.ts'

const REASON_LENGTH = 1000

/** What is fed back to an executor. */
export interface Problems {
  /** The commit that `strays` differ from. */
  base?: string | undefined
  strays?: string[]
  refused?: string[]
  /** Decisions that it asked for again, in place of doing the task. */
  askedAgain?: string[]
  isEmpty?: boolean
  inOtherRepository?: string[]
  secrets?: { path: string; kind: string }[]
  /** Requirements that the review found unmet. */
  unmet?: { text: string; why: string }[]
  checks?: Check[]
  isCleanCheckout?: boolean
}

export const describeProblems = (problems: Problems): string => renderPrompt('task-problems', problems)

/** One sentence or a few, or nothing if all is well. Failed checks count only after the last task. */
export function summaryOf(problems: Problems, isLast = true): string | undefined {
  const { strays, refused, askedAgain, isEmpty, inOtherRepository, secrets, unmet, checks } = problems
  if (strays?.length) return `Files outside the scope have changed: ${nameSome(strays)}.`
  if (askedAgain) return 'The executor changed nothing, and asked what is decided already.'
  if (refused) return `The model tried to write where it may not: ${nameSome(refused)}.`
  if (isEmpty) return 'The executor changed nothing.'
  if (inOtherRepository?.length) return `There are changes inside another repository: ${nameSome(inOtherRepository)}.`
  if (secrets?.length)
    return `Files cannot be committed: ${nameSome(secrets.map(({ path, kind }) => `${path} (${kind})`))}.`
  if (unmet?.length) return unmet.map(({ text, why }) => `The review found "${text}" unmet: ${why}`).join(' ')
  const failed = isLast ? failedOf(checks) : []
  if (failed.length === 0) return undefined
  return failed
    .map(({ command, ending, cannotRun }) => `A check ${cannotRun ? 'cannot run' : 'failed'} (${ending}): ${command}.`)
    .join(' ')
}

/** What the failed checks printed. */
export function outputOf({ checks }: Problems): string {
  const outputs = failedOf(checks).map(({ output }) => output)
  return shorten(outputs.join('\n'), REASON_LENGTH)
}

export const blockerOf = (problems: Problems): string => `${summaryOf(problems)}\n${outputOf(problems)}`.trim()

/** An executor cannot install a missing program, so that is not fed back. */
export const canBeRepaired = ({ checks = [] }: Problems): boolean => !checks.some(({ cannotRun }) => cannotRun)
