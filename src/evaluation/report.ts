import { isQuestioned, labelled, type Score } from './score.ts'

const FIGURES = {
  recall: 'Recall (vague cases questioned)',
  falseAlarms: 'False alarms (clear cases questioned)',
  balancedAccuracy: 'Balanced accuracy',
  auc: 'Area under the ROC curve',
  pairAccuracy: 'Pairs with both cases right',
  feasibilityAccuracy: 'Feasibility judged right',
} as const

const percent = (value: number | null) => (value === null ? '-' : `${(100 * value).toFixed(1)}%`)
export const dollars = (usd: number) => `$${usd.toFixed(4)}`
/** Ids and providers' messages must not steer the terminal. */
export const printable = (text: string) => text.replace(/\p{Cc}+/gu, ' ')

/** The first column is set left, and the others right. */
function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0))
  const pad = (cell: string, column: number) => (column ? cell.padStart(width(column)) : cell.padEnd(width(column)))
  return rows.map((row) => row.map(pad).join('   ')).join('\n')
}

function heading({ cases, scored, unscored, minRisk }: Score): string {
  const kinds = `${scored.vague} vague, ${scored.clear} clear, ${scored.feasibility} for feasibility`
  return `Scored ${cases - unscored.length} of ${cases} cases (${kinds}), asking from risk ${minRisk} up.`
}

function figures(score: Score): string {
  const rows = (Object.keys(FIGURES) as (keyof typeof FIGURES)[]).flatMap((key) => {
    const [value, interval] = [score[key], score.intervals[key]]
    const show = key === 'auc' ? (area: number) => area.toFixed(3) : percent
    return value !== null && interval ? [[FIGURES[key], show(value), interval.map(show).join(' to ')]] : []
  })
  return rows.length > 0 ? table([['', 'Value', '95% interval'], ...rows]) : ''
}

function curve({ curve, scored, minRisk: current }: Score): string {
  const rows = curve.map(({ minRisk, recall, falseAlarms, balancedAccuracy }) => [
    minRisk === current ? `${minRisk} (now)` : `${minRisk}`,
    ...[recall, falseAlarms, balancedAccuracy].map(percent),
  ])
  if (scored.vague + scored.clear === 0) return ''
  return table([['questions.minRisk', 'Recall', 'False alarms', 'Balanced accuracy'], ...rows])
}

function mistakes({ results, minRisk }: Score): string {
  const kinds = {
    'Vague, not questioned': labelled(results, 'vague').filter((result) => !isQuestioned(result, minRisk)),
    'Clear, questioned': labelled(results, 'clear').filter((result) => isQuestioned(result, minRisk)),
    'Judged infeasible, not labelled so': results.filter((one) => !one.feasible && one.expectedFeasible !== false),
    'Infeasible, let through': results.filter((one) => one.feasible && one.expectedFeasible === false),
  }
  return Object.entries(kinds)
    .filter(([, found]) => found.length > 0)
    .map(([kind, found]) => printable(`${kind}: ${found.map(({ id }) => id).join(', ')}`))
    .join('\n')
}

function failures({ unscored }: Score): string {
  if (unscored.length === 0) return ''
  const ids = new Map<string, string[]>()
  for (const { id, reason } of unscored) ids.set(reason, [...(ids.get(reason) ?? []), id])
  const lines = [...ids].map(([reason, named]) => printable(`  ${named.join(', ')}: ${reason}`))
  return [`Not scored, and in no figure above: ${unscored.length}`, ...lines].join('\n')
}

function cost({ cost: { usd, unpriced } }: Score): string {
  const unknown = unpriced > 0 ? ` Replies that gave no usage, and are not counted: ${unpriced}.` : ''
  return `Cost of the replies at model.price: ${dollars(usd)}.${unknown}`
}

export const renderReport = (score: Score): string =>
  [heading, figures, curve, mistakes, failures, cost]
    .map((section) => section(score))
    .filter(Boolean)
    .join('\n\n')
