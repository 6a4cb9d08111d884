import { labelled, type Score } from './score.ts'

const FIGURES = {
  recall: 'Recall (vague cases questioned)',
  falseAlarms: 'False alarms (clear cases questioned)',
  askedAbout: 'Open decision or fact asked about',
  askedOrAssumed: 'Asked about, or stated as an assumption',
  balancedAccuracy: 'Balanced accuracy',
  auc: 'Area under the ROC curve',
  pairAccuracy: 'Pairs with both cases right',
  feasibilityAccuracy: 'Feasibility judged right',
} as const

const percent = (value: number | null) => (value === null ? '-' : `${(100 * value).toFixed(1)}%`)
const decimal = (value: number | null) => value?.toFixed(2) ?? '-'
export const dollars = (usd: number) => `$${usd.toFixed(4)}`
/** Ids and providers' messages must not steer the terminal. */
export const printable = (text: string) => text.replace(/\p{Cc}+/gu, ' ')

/** The first column is set left, and the others right. */
function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0))
  const pad = (cell: string, column: number) => (column ? cell.padStart(width(column)) : cell.padEnd(width(column)))
  return rows.map((row) => row.map(pad).join('   ')).join('\n')
}

/** Leaves out the columns that no case bears on. */
function tableOfKnown(header: string[], rows: string[][]): string {
  const isKnown = (_: string, column: number) => rows.some((row) => row[column] !== '-')
  return table([header, ...rows].map((row) => row.filter(isKnown)))
}

function heading({ cases, scored, unscored, minRisk, assumeFrom }: Score): string {
  const labels = `${scored.vague} vague, ${scored.clear} clear, ${scored.feasibility} for feasibility`
  return [
    `Scored ${cases - unscored.length} of ${cases} cases (${labels}), asking from risk ${minRisk} up.`,
    `Assumptions start at risk ${assumeFrom}. Cases with code: ${scored.withCode}. Graded: ${scored.graded}.`,
  ].join('\n')
}

function figures(score: Score): string {
  const rows = (Object.keys(FIGURES) as (keyof typeof FIGURES)[]).flatMap((key) => {
    const [value, interval] = [score[key], score.intervals[key]]
    const show = key === 'auc' ? (area: number) => area.toFixed(3) : percent
    return value !== null && interval ? [[FIGURES[key], show(value), interval.map(show).join(' to ')]] : []
  })
  return rows.length > 0 ? table([['', 'Value', '95% interval'], ...rows]) : ''
}

const marked = (value: number, current: number) => (value === current ? `${value} (now)` : `${value}`)

function curve({ curve, scored, minRisk }: Score): string {
  if (scored.vague + scored.clear === 0) return ''
  const rows = curve.map((at) => [
    marked(at.minRisk, minRisk),
    ...[at.recall, at.falseAlarms, at.balancedAccuracy, at.askedAbout, at.askedOrAssumed].map(percent),
  ])
  const header = ['questions.minRisk', 'Recall', 'False alarms', 'Balanced accuracy', 'Asked about', 'Asked or assumed']
  return tableOfKnown(header, rows)
}

function assumptionCurve({ assumptionCurve, assumeFrom, results }: Score): string {
  if (results.length === 0) return ''
  const rows = assumptionCurve.map((at) => [
    marked(at.assumeFrom, assumeFrom),
    decimal(at.assumptionsPerCase),
    percent(at.askedOrAssumed),
  ])
  return tableOfKnown(['questions.assumeFrom', 'Assumptions per case', 'Asked or assumed'], rows)
}

function kinds({ kinds }: Score): string {
  if (kinds.length === 0) return ''
  const rows = kinds.map(({ kind, cases, questioned, held, graded, askedAbout, askedOrAssumed }) => [
    printable(kind),
    ...[cases, questioned, held].map(String),
    ...[askedAbout, askedOrAssumed].map((count) => (graded > 0 ? `${count} of ${graded}` : '-')),
  ])
  return tableOfKnown(['Kind', 'Cases', 'Questioned', 'Held', 'Asked about', 'Asked or assumed'], rows)
}

function mistakes({ results }: Score): string {
  const groups = {
    'Vague, not questioned': labelled(results, 'vague').filter(({ questioned }) => !questioned),
    'Clear, questioned': labelled(results, 'clear').filter(({ questioned }) => questioned),
    'Decision or fact only assumed': results.filter(({ coverage }) => coverage === 'assumed'),
    'Decision or fact missed': results.filter(({ coverage }) => coverage === 'missed'),
    'Judged infeasible, not labelled so': results.filter((one) => !one.feasible && one.expectedFeasible !== false),
    'Infeasible, let through': results.filter((one) => one.feasible && one.expectedFeasible === false),
  }
  return Object.entries(groups)
    .filter(([, found]) => found.length > 0)
    .map(([group, found]) => printable(`${group}: ${found.map(({ id }) => id).join(', ')}`))
    .join('\n')
}

function listByReason(title: string, failed: Score['unscored']): string {
  if (failed.length === 0) return ''
  const ids = new Map<string, string[]>()
  for (const { id, reason } of failed) ids.set(reason, [...(ids.get(reason) ?? []), id])
  const lines = [...ids].map(([reason, named]) => printable(`  ${named.join(', ')}: ${reason}`))
  return [`${title}: ${failed.length}`, ...lines].join('\n')
}

export const notWritten = (failed: Score['unscored']) => listByReason('Cases with no request', failed)
const notScored = ({ unscored }: Score) => listByReason('Not scored, and in no figure above', unscored)
const notGraded = ({ ungraded }: Score) => listByReason("Not graded, and in none of the grader's figures", ungraded)

function totals({ holds, rounds, cost }: Score): string {
  const held = Object.entries(holds).map(([reason, count]) => `${count} ${reason}`)
  const spread = Object.entries(rounds.cases).map(([number, count]) => `${count} took ${number}`)
  const perCase = cost.perCase === null ? '' : `, or ${dollars(cost.perCase)} for each scored case`
  const unknown = cost.unpriced > 0 ? ` Cases whose replies gave no usage, and are not counted: ${cost.unpriced}.` : ''
  return [
    `Holds: ${held.join(', ') || 'none'}.`,
    ...(rounds.mean === null ? [] : [`Rounds per case: ${decimal(rounds.mean)} (${spread.join(', ')}).`]),
    `Replies that needed a repair call: ${rounds.repairs}.`,
    `Cost of the replies at model.price: ${dollars(cost.usd)}${perCase}.${unknown}`,
  ].join('\n')
}

export const renderReport = (score: Score): string =>
  [heading, figures, curve, assumptionCurve, kinds, mistakes, notScored, notGraded, totals]
    .map((section) => section(score))
    .filter(Boolean)
    .join('\n\n')
