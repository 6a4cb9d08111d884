import { basename } from 'node:path'
import { headerLines, rowText } from '../plan/table.ts'
import { escapeInline, shorten } from '../plan/text.ts'
import type { Trial } from './batch.ts'

const REASON_LENGTH = 200

export interface Setting {
  model: string
  executor: string
  standIn: boolean
}

const wordsOf = (steps: string[]) =>
  new Set(
    steps
      .join(' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu),
  )
const mean = (values: number[]) =>
  values.length ? values.reduce((sum, value) => sum + value) / values.length : undefined
const percent = (share: number | undefined) => (share === undefined ? 'none' : `${Math.round(share * 100)}%`)
const seconds = (ms = 0) => `${(ms / 1000).toFixed(1)} s`

const isVerified = ({ outcome }: Trial): boolean => outcome.end === 'done' && outcome.checks.length > 0

/** The share of words that two lists of steps do not have in common: 0 for the same words, 1 for none alike. */
export function deviation(generated: string[], reference: string[]): number {
  const [ours, theirs] = [wordsOf(generated), wordsOf(reference)]
  const shared = [...ours].filter((word) => theirs.has(word)).length
  return ours.size + theirs.size ? 1 - (2 * shared) / (ours.size + theirs.size) : 0
}

/** A reference plan may repeat the given steps; only what follows them is compared. */
const referenceOf = ({ partial }: Trial) =>
  partial.reference_plan.filter((step) => !partial.initial_steps.some(({ description }) => description === step))

const deviationOf = (trial: Trial) =>
  trial.partial.reference_plan.length ? deviation(trial.generated, referenceOf(trial)) : undefined

function resultOf({ outcome }: Trial): string {
  if (outcome.end === 'done') return outcome.checks.length ? 'verified' : 'unverified'
  if (outcome.end === 'blocked') return `failed: ${shorten(outcome.blocker, REASON_LENGTH)}`
  return 'waiting for a decision'
}

function summaryOf(trials: Trial[]): string[][] {
  const verified = trials.filter(isVerified).length
  return [
    ['Completion rate', `${percent(verified / trials.length)} (${verified} of ${trials.length} verified)`],
    ['Average steps generated', `${mean(trials.map(({ generated }) => generated.length))?.toFixed(1)}`],
    ['Average deviation from the reference plan', percent(mean(trials.flatMap((trial) => deviationOf(trial) ?? [])))],
    ['Average time per task', seconds(mean(trials.map(({ ms }) => ms)))],
  ]
}

const rowOf = (trial: Trial) => [
  trial.slug,
  resultOf(trial),
  `${trial.generated.length}`,
  trial.partial.reference_plan.length ? `${referenceOf(trial).length}` : 'none',
  percent(deviationOf(trial)),
  seconds(trial.ms),
  basename(trial.dir),
]

const table = (columns: string[], rows: string[][]) => [...headerLines(columns), ...rows.map(rowText)].join('\n')

export const REPORT_TITLE = '# Results of the partial plans'

export function renderReport(trials: Trial[], { model, executor, standIn }: Setting): string {
  const blocks = [
    REPORT_TITLE,
    `Steps proposed by ${escapeInline(model)}, and carried out by ${escapeInline(executor)}.`,
    ...(standIn
      ? ['**These figures come from a stand-in.** They show that the runner works, and say nothing of a real model.']
      : []),
    table(['Figure', 'Value'], summaryOf(trials)),
    table(['Task', 'Result', 'Steps generated', 'In the reference', 'Deviation', 'Time', 'Folder'], trials.map(rowOf)),
    'Deviation is the share of distinct words that the generated steps and the rest of the reference plan do not have in common. It compares wording, not merit.',
  ]
  return `${blocks.join('\n\n')}\n`
}
