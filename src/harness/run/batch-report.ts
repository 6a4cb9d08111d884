import { basename, resolve } from 'node:path'
import { headerLines, rowText } from '../plan/table.ts'
import { escapeInline, shorten } from '../plan/text.ts'
import type { Trial } from './batch.ts'
import { changesSince, conclusionsOf } from './batch-conclusions.ts'
import {
  type EarlierResults,
  percent,
  referenceOf,
  resultOf,
  seconds,
  type TaskResult,
  totalsOf,
} from './batch-results.ts'

export const REPORT_TITLE = '# Results of the partial plans'

const REASON_LENGTH = 200
const TASK_COLUMNS = ['Task', 'Result', 'Steps generated', 'In the reference', 'Deviation', 'Time', 'Folder']
const STAND_IN =
  '**These figures come from a stand-in.** They show that the runner works, and say nothing of a real model.'
const DEVIATION =
  'Deviation is the share of distinct words that the generated steps and the rest of the reference plan do not have in common. It compares wording, not merit.'

export interface ReportOptions {
  model: string
  executor: string
  standIn: boolean
  earlier?: EarlierResults | undefined
}

const table = (columns: string[], rows: string[][]) => [...headerLines(columns), ...rows.map(rowText)].join('\n')
const bullets = (items: string[]) => items.map((item) => `- ${item}`).join('\n')

export function renderReport(trials: Trial[], { model, executor, standIn, earlier }: ReportOptions): string {
  const results = trials.map(resultOf)
  const comparison = earlier && compare(earlier, results)
  const blocks = [
    REPORT_TITLE,
    `Steps proposed by ${escapeInline(model)}, and carried out by ${escapeInline(executor)}.`,
    ...(standIn ? [STAND_IN] : []),
    table(['Figure', 'Value'], Object.entries(figuresOf(results))),
    table(TASK_COLUMNS, trials.map(rowOf)),
    DEVIATION,
    '## Proposed steps',
    bullets(trials.map(proposedIn)),
    ...(comparison?.blocks ?? []),
    '## Conclusions',
    bullets([...conclusionsOf(trials), ...(comparison?.conclusions ?? [])]),
  ]
  return `${blocks.join('\n\n')}\n`
}

function figuresOf(results: TaskResult[]): Record<string, string> {
  const { count, verified, generated, deviation, ms } = totalsOf(results)
  return {
    'Completion rate': `${percent(verified / count)} (${verified} of ${count} verified)`,
    'Average steps generated': generated?.toFixed(1) ?? 'none',
    'Average deviation from the reference plan': percent(deviation),
    'Average time per task': seconds(ms),
  }
}

function endingOf({ outcome }: Trial): string {
  if (outcome.end === 'done') return outcome.checks.length ? 'verified' : 'unverified'
  if (outcome.end === 'blocked') return `failed: ${shorten(outcome.blocker, REASON_LENGTH)}`
  return 'waiting for a decision'
}

const rowOf = (trial: Trial) => [
  trial.slug,
  endingOf(trial),
  `${trial.generated.length}`,
  trial.partial.reference_plan.length ? `${referenceOf(trial).length}` : 'none',
  percent(resultOf(trial).deviation),
  seconds(trial.ms),
  basename(trial.dir),
]

function proposedIn({ slug, generated, partial }: Trial): string {
  if (!generated.length) return `${escapeInline(slug)}: none`
  const first = partial.initial_steps.length + 1
  const steps = generated.map((step, at) => `  - Step ${first + at}: ${escapeInline(step)}`)
  return [`${escapeInline(slug)}:`, ...steps].join('\n')
}

/** Only the tasks of both runs are compared, since averages over different tasks say nothing of a change. */
function compare(earlier: EarlierResults, results: TaskResult[]): { blocks: string[]; conclusions: string[] } {
  const heading = `## Compared with ${escapeInline(basename(resolve(earlier.folder)))}`
  const before = earlier.results.filter(({ task }) => results.some((other) => other.task === task))
  const now = results.filter(({ task }) => before.some((other) => other.task === task))
  if (!now.length) return { blocks: [heading, 'The two runs have no task in common.'], conclusions: [] }

  const leftOut = [...earlier.results, ...results].filter((result) => !before.includes(result) && !now.includes(result))
  const figuresBefore = figuresOf(before)
  const rows = Object.entries(figuresOf(now)).map(([name, value]) => [name, figuresBefore[name] ?? '', value])
  const blocks = [heading, table(['Figure', 'Earlier', 'Now'], rows)]
  if (earlier.isStandIn) blocks.push("The earlier run's model was a stand-in.")
  if (leftOut.length) {
    blocks.push(`Left out, since only one run has them: ${escapeInline(leftOut.map(({ task }) => task).join(', '))}.`)
  }
  return { blocks, conclusions: changesSince(before, now) }
}
