import fc from 'fast-check'
import { expect, test } from 'vitest'
import { chartView } from '../../../src/http/dashboard/chart.ts'
import { median } from '../../../src/http/dashboard/figures.ts'
import { dollars, duration, percent } from '../../../src/http/dashboard/format.ts'
import { answerChart, outcomeChart, spendChart } from '../../../src/http/dashboard/trends.ts'

const SEEDED = { seed: 6, numRuns: 100 }
const period = { from: Date.parse('2027-01-01'), days: 30 }
const rows = (fields) => fc.array(fc.record({ day: fc.nat(29), ...fields }), { maxLength: 40 })
const usd = fc.nat(1e9).chain((amount) => fc.nat(6).map((digits) => amount / 10 ** (digits + 6)))

const charts = fc.oneof(
  rows({ kind: fc.constantFrom('blocked', 'waiting', 'failed'), count: fc.integer({ min: 1, max: 9999 }) }).map(
    (some) => outcomeChart(period, [], some),
  ),
  rows({ ms: fc.nat(), asked: fc.boolean(), overturned: fc.boolean() }).map((some) => outcomeChart(period, some, [])),
  rows({ ms: fc.nat(1e10) }).map((some) => answerChart(period, some)),
  fc.tuple(rows({ usd }), usd).map(([some, budget]) => spendChart(period, some, budget)),
)

test('every mark lies inside the plot, and the ticks are few and distinct', () => {
  fc.assert(
    fc.property(charts, (chart) => {
      const { bars, line, ticks } = chartView(chart)
      const spans = bars.flatMap(({ x, y, width, height }) => [
        [x, width],
        [y, height],
      ])
      for (const [start, size] of [...spans, [line?.y ?? '0%', '0%']].map((span) => span.map(Number.parseFloat))) {
        expect(start >= 0 && size >= 0 && start + size <= 100.02).toBe(true)
      }
      expect(new Set(ticks.map(({ label }) => label)).size).toBe(ticks.length)
      expect(ticks.length).toBeLessThanOrEqual(6)
    }),
    SEEDED,
  )
})

test('the budget is drawn, unless it would flatten the bars', () => {
  const view = (spent) => chartView(spendChart(period, [{ day: 3, usd: spent }], 4))
  expect(view(2)).toMatchObject({ line: { y: '0%' }, offScale: null, bars: [{ y: '50%', height: '50%' }] })
  expect(view(0.02)).toMatchObject({ line: null, offScale: 'Budget: $4.00 a day', bars: [{ height: '100%' }] })
})

test('no more than half of the values lie on either side of the median', () => {
  expect(median([])).toBeNull()
  fc.assert(
    fc.property(fc.array(fc.integer(), { minLength: 1 }), (values) => {
      const middle = median(values)
      const sides = [values.filter((value) => value < middle), values.filter((value) => value > middle)]
      return sides.every((side) => side.length <= values.length / 2)
    }),
    SEEDED,
  )
})

test('small and odd figures read as what they are', () => {
  expect([-1e-18, 0.00042, 0.1, 1234.5].map(dollars)).toEqual(['$0', '$0.00042', '$0.10', '$1,234.50'])
  expect([percent(0, 0), percent(0, 5), percent(1, 2500), percent(1, 3)]).toEqual(['–', '0%', '0.04%', '33%'])
  const spans = [-5000, 420, 90_000, 47 * 3_600_000, 60 * 3_600_000].map((span) => duration(span).replace(/\s/, ' '))
  expect(spans).toEqual(['0 ms', '420 ms', '1.5 min', '47 h', '2.5 d'])
})
