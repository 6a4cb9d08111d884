// The four charts.
import type { Period, UnreadyKind } from '../../store/reports/figures.ts'
import type { Chart } from './chart.ts'
import { median, sum, valuesBy } from './figures.ts'
import { counted, dollars, duration, number, percent, unitFor } from './format.ts'
import type { RowOf } from './source.ts'

type Timed = { day: number; ms: number }
type ReadyIssue = RowOf<'readyIssues'>

const OUTCOMES: { outcome: 'clear' | 'clarified' | 'overturned' | UnreadyKind; name: string }[] = [
  { outcome: 'clear', name: 'Ready unasked' },
  { outcome: 'clarified', name: 'Ready after questions' },
  { outcome: 'overturned', name: 'Ready, then overturned' },
  { outcome: 'waiting', name: 'Waiting' },
  { outcome: 'blocked', name: 'Blocked' },
  { outcome: 'failed', name: 'Failed' },
  { outcome: 'other', name: 'Other' },
]

/** One figure for each day, or null for a day with no rows. */
function daily<Row extends { day: number }>(
  { days }: Period,
  rows: Row[],
  pick: (row: Row) => number,
  combine: (values: number[]) => number | null,
) {
  const valuesOn = valuesBy(rows, ({ day }) => day, pick)
  return Array.from({ length: days }, (_, day) => (valuesOn(day).length > 0 ? combine(valuesOn(day)) : null))
}

function outcomeOf({ asked, overturned }: ReadyIssue) {
  if (overturned) return 'overturned'
  return asked ? 'clarified' : 'clear'
}

export function outcomeChart(period: Period, ready: ReadyIssue[], unready: RowOf<'unreadyIssues'>[]): Chart {
  const rows = [...ready.map((issue) => ({ day: issue.day, kind: outcomeOf(issue), count: 1 })), ...unready]
  const rowsOf = (outcome: string) => rows.filter(({ kind }) => kind === outcome)
  const total = sum(rows.map(({ count }) => count))
  const unasked = number(ready.filter(({ asked }) => !asked).length)
  return {
    id: 'outcomes',
    title: 'Issues by outcome',
    summary: total
      ? `${number(ready.length)} of ${counted(total, 'issue')} got to ready, ${unasked} without a question.`
      : 'No issue was taken up or got to ready.',
    period,
    xLabel: 'Day ready, or else taken up',
    yLabel: 'Issues',
    series: OUTCOMES.map(({ outcome, name }) => ({
      name,
      tone: outcome,
      values: daily(period, rowsOf(outcome), ({ count }) => count, sum),
    })),
    leastStep: 1,
    tick: number,
    show: number,
  }
}

function medianChart(period: Period, rows: Timed[], describe: (usual: string | null) => string) {
  const values = daily(period, rows, ({ ms }) => ms, median)
  const usual = median(rows.map(({ ms }) => ms))
  const unit = unitFor(Math.max(...values.map((value) => value ?? 0)))
  return {
    summary: describe(usual === null ? null : duration(usual)),
    period,
    yLabel: `Median, ${unit.name}`,
    series: [{ name: 'Median', tone: 'accent', values }],
    line: usual === null ? undefined : { label: `Whole period: ${duration(usual)}`, value: usual },
    unit: unit.size,
    leastStep: 0.1,
    tick: number,
    show: duration,
  }
}

export const answerChart = (period: Period, rows: Timed[]): Chart => ({
  id: 'answers',
  title: 'Time to answer',
  xLabel: 'Day answered',
  ...medianChart(period, rows, (usual) =>
    usual ? `A median of ${usual}, over ${counted(rows.length, 'answer')}.` : 'No question was answered.',
  ),
})

/** Clear issues take seconds, and would hide the wait of all the others. */
export function readyChart(period: Period, rows: ReadyIssue[]): Chart {
  const withQuestions = rows.filter(({ asked }) => asked)
  const clear = median(rows.filter(({ asked }) => !asked).map(({ ms }) => ms))
  const aside = clear === null ? '' : ` Those without took ${duration(clear)}.`
  return {
    id: 'ready',
    title: 'Time to ready',
    xLabel: 'Day ready',
    ...medianChart(period, withQuestions, (usual) =>
      usual
        ? `A median of ${usual} for ${counted(withQuestions.length, 'issue')} with questions.${aside}`
        : `No issue with questions got to ready.${aside}`,
    ),
  }
}

export function spendChart(period: Period, rows: { day: number; usd: number }[], dailyUsd: number): Chart {
  const amounts = rows.map(({ usd }) => usd)
  const dearest = dailyUsd > 0 ? ` The highest day used ${percent(Math.max(...amounts), dailyUsd)} of the budget.` : ''
  return {
    id: 'spend',
    title: 'Spend against the budget',
    summary: rows.length > 0 ? `${dollars(sum(amounts))} in all.${dearest}` : 'Nothing was spent.',
    period,
    xLabel: 'Day',
    yLabel: 'US dollars',
    series: [{ name: 'Spend', tone: 'accent', values: daily(period, rows, ({ usd }) => usd, sum) }],
    line: { label: `Budget: ${dollars(dailyUsd)} a day`, value: dailyUsd },
    leastStep: 0.001,
    tick: dollars,
    show: dollars,
  }
}
