import { join } from 'node:path'
import { UsageError } from '../../lib/errors.ts'
import { readText } from '../../lib/files.ts'
import { normalLabel, readPage, unreadable } from '../plan/markdown.ts'
import { hasValues, rowsIn } from '../plan/table.ts'
import { unescapeInline } from '../plan/text.ts'
import type { Trial } from './batch.ts'

export const RESULTS_FILE = 'results.md'

/** The figures of one task, as a row of `results.md` holds them. */
export interface TaskResult {
  task: string
  isVerified: boolean
  generated: number
  /** From 0 to 1. Absent when the plan has no reference. */
  deviation: number | undefined
  ms: number
}

export interface EarlierResults {
  folder: string
  isStandIn: boolean
  results: TaskResult[]
}

function wordsOf(steps: string[]): Set<string> {
  const text = steps.join(' ').toLowerCase()
  return new Set(text.match(/[\p{L}\p{N}]+/gu))
}

/** The share of words that two lists of steps do not have in common: 0 for the same words, 1 for none alike. */
export function deviation(generated: string[], reference: string[]): number {
  const ours = wordsOf(generated)
  const theirs = wordsOf(reference)
  const total = ours.size + theirs.size
  const shared = [...ours].filter((word) => theirs.has(word)).length
  return total ? 1 - (2 * shared) / total : 0
}

/** A reference plan may repeat the given steps; only what follows them is compared. */
export const referenceOf = ({ partial }: Trial): string[] =>
  partial.reference_plan.filter((step) => !partial.initial_steps.some(({ description }) => description === step))

export const resultOf = (trial: Trial): TaskResult => ({
  task: trial.slug,
  isVerified: trial.outcome.end === 'done' && trial.outcome.checks.length > 0,
  generated: trial.generated.length,
  deviation: trial.partial.reference_plan.length ? deviation(trial.generated, referenceOf(trial)) : undefined,
  ms: trial.ms,
})

const mean = (values: number[]) =>
  values.length ? values.reduce((sum, value) => sum + value) / values.length : undefined

export const totalsOf = (results: TaskResult[]) => ({
  count: results.length,
  verified: results.filter(({ isVerified }) => isVerified).length,
  generated: mean(results.map(({ generated }) => generated)),
  deviation: mean(results.flatMap((result) => result.deviation ?? [])),
  ms: mean(results.map(({ ms }) => ms)),
})

export const percent = (share: number | undefined) => (share === undefined ? 'none' : `${Math.round(share * 100)}%`)
export const seconds = (ms: number | undefined) => (ms === undefined ? 'none' : `${(ms / 1000).toFixed(1)} s`)

const COLUMNS = ['task', 'result', 'steps generated', 'deviation', 'time']

/** Reads the table of tasks back from the report in `folder`. */
export function readEarlierResults(folder: string): EarlierResults {
  const file = join(folder, RESULTS_FILE)
  const text = readText(file)
  const page = readPage(file, text)
  const rows = rowsIn(page, { start: 0, end: page.lines.length })
  const header = rows.find(({ cells }) => COLUMNS.every((name) => cells.map(normalLabel).includes(name)))
  const noTable = new UsageError(`${file} has no table of tasks. Name a folder that run-all wrote.`)
  if (!header) throw noTable
  const end = page.headings.find(({ start }) => start > header.line)?.start ?? page.lines.length
  const below = rowsIn(page, { start: header.line + 1, end }).filter(hasValues)
  if (!below.length) throw noTable

  const results = below.map(({ line, cells }) => {
    const cell = (column: string) => unescapeInline(cells[header.cells.map(normalLabel).indexOf(column)] ?? '').trim()
    function figure(column: string): number {
      const digits = /^(\d+(?:\.\d+)?)\s*[%s]?$/i.exec(cell(column))?.[1]
      if (!digits) throw unreadable(page, line, `"${cell(column)}" is not a figure for ${column}`)
      return Number(digits)
    }
    return {
      task: cell('task'),
      isVerified: normalLabel(cell('result')) === 'verified',
      generated: figure('steps generated'),
      deviation: normalLabel(cell('deviation')) === 'none' ? undefined : figure('deviation') / 100,
      ms: figure('time') * 1000,
    }
  })
  return { folder, isStandIn: /figures come from a stand-in/i.test(text), results }
}
