import { styleText } from 'node:util'
import { oneLine } from '../../lib/text.ts'
import { type Decision, decisionId } from '../plan/decisions.ts'
import { FILES, type PlanFolder } from '../plan/folder.ts'
import type { Check } from './checks.ts'
import type { Outcome } from './run.ts'

export const checkLines = (checks: Pick<Check, 'command' | 'passed'>[]) =>
  checks.map(
    ({ passed, command }) =>
      `  ${passed ? styleText('green', 'passed') : styleText('red', 'failed')}  ${oneLine(command)}`,
  )

const openLines = (open: Decision[]): string[] =>
  open.map((row) => `  ${decisionId(row)}  ${oneLine(row.question)}${row.options && `  (${oneLine(row.options)})`}`)

/** How a run ended, and what a person does next. */
export function describeOutcome(outcome: Outcome, folder: PlanFolder): string {
  const again = `run ${folder.slug} again`
  switch (outcome.end) {
    case 'done': {
      const verdict = outcome.checks.length ? 'Done and verified.' : 'Done, but unverified: no checks are set up.'
      const result = outcome.result ? ['', 'Final result:', outcome.result] : []
      const heading = `${styleText('green', verdict)} The plan is in ${folder.completed}.`
      return [heading, ...checkLines(outcome.checks), ...result].join('\n')
    }
    case 'blocked':
      return [
        `${styleText('red', 'Failed')} at ${outcome.blocker}`,
        ...checkLines(outcome.checks),
        `Nothing was reverted. Fix the cause, and ${again}.`,
      ].join('\n')
    case 'waiting':
      return [
        styleText('yellow', 'Waiting for a person to decide:'),
        ...openLines(outcome.open),
        `In ${folder.active}/${FILES.plan}, set the status to Decided and write the decision. Then ${again}.`,
      ].join('\n')
    case 'paused':
      return `Stopped after one task. To go on, ${again}.`
  }
}
