// Coordinates are percentages, so the plot stretches with the page while its text keeps its size.
import { DAY_MS, type Period } from '../../store/reports/figures.ts'
import { sum } from './figures.ts'
import { date } from './format.ts'

const MOST_STEPS = 4
const MOST_DATES = 5
const BAR_WIDTH = 0.72
/** Under a line that is this many times higher, the bars would be too flat to compare. */
const OFF_SCALE = 5

export interface Chart {
  id: string
  title: string
  /** The chart's point in a sentence. */
  summary: string
  period: Period
  xLabel: string
  yLabel: string
  /** Stacked from the bottom. A series has a value for each day, or null. */
  series: { name: string; tone: string; values: (number | null)[] }[]
  line?: { label: string; value: number } | undefined
  /** What 1 on the axis stands for. */
  unit?: number
  leastStep?: number
  tick: (units: number) => string
  show: (value: number) => string
}

/** A length in a drawing. */
export const share = (part: number, whole: number): string => `${whole > 0 ? +((100 * part) / whole).toFixed(2) : 0}%`

/** Round numbers from 0 to at least `peak`. */
function ticksUpTo(peak: number, leastStep = 0): number[] {
  const rough = Math.max(peak / MOST_STEPS, leastStep) || 1
  const power = 10 ** Math.floor(Math.log10(rough))
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10)
  return Array.from({ length: Math.max(1, Math.ceil(peak / step)) + 1 }, (_, index) => index * step)
}

function daysOf({ period, series }: Chart) {
  return Array.from({ length: period.days }, (_, day) => {
    const values = series.map(({ values }) => values[day] ?? null)
    const heights = values.map((value) => value ?? 0)
    return { day, label: date(period.from + day * DAY_MS), values, heights }
  })
}

function barsOf({ series, period, show }: Chart, days: ReturnType<typeof daysOf>, top: number) {
  return days.flatMap(({ day, label, heights }) =>
    series.flatMap(({ name, tone }, index) => {
      const height = heights[index]
      if (!height) return []
      return {
        tone,
        x: share(day + (1 - BAR_WIDTH) / 2, period.days),
        width: share(BAR_WIDTH, period.days),
        y: share(top - sum(heights.slice(0, index + 1)), top),
        height: share(height, top),
        tip: `${label}, ${name}: ${show(height)}`,
      }
    }),
  )
}

/** What templates/chart.mustache draws: stacked bars by day, and the same figures as a table. */
export function chartView(chart: Chart) {
  const { id, title, summary, xLabel, yLabel, period, series, line, unit = 1, show } = chart
  const days = daysOf(chart)
  const filled = days.filter(({ values }) => values.some((value) => value !== null))
  const peak = Math.max(...days.map(({ heights }) => sum(heights)))
  const drawn = line && line.value <= peak * OFF_SCALE ? line : undefined
  const ticks = ticksUpTo(Math.max(peak, drawn?.value ?? 0) / unit, chart.leastStep)
  const top = Math.max(...ticks) * unit
  const dateEvery = period.days > 14 ? 7 * Math.ceil(period.days / 7 / MOST_DATES) : 2
  return {
    ...{ id, title, summary, xLabel, yLabel },
    hasData: filled.length > 0,
    legend: series.length > 1 ? series.filter(({ values }) => values.some(Boolean)) : [],
    ticks: ticks.map((tick) => ({ y: share(top - tick * unit, top), label: chart.tick(tick) })),
    dates: days
      .filter(({ day }) => (period.days - 1 - day) % dateEvery === 0)
      .map(({ day, label }) => ({ x: share(day + 0.5, period.days), label })),
    bars: barsOf(chart, days, top),
    line: drawn ? { label: drawn.label, y: share(top - drawn.value, top) } : null,
    offScale: line && !drawn ? line.label : null,
    columns: series.map(({ name }) => name),
    rows: filled.map(({ label, values }) => ({
      label,
      cells: values.map((value) => (value === null ? '–' : show(value))),
    })),
  }
}
