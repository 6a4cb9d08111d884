import fc from 'fast-check'
import { expect, test } from 'vitest'
import { aucOf, balancedAccuracyOf, shareOf } from '../../src/evaluation/statistics.ts'

const share = (hits, total) => shareOf(Array.from({ length: total }, (_, index) => index < hits))
const rounded = ({ low, high }) => [low, high].map((bound) => Number(bound.toFixed(4)))

test.each([
  [81, 263, [0.2553, 0.3662]],
  [0, 20, [0, 0.1611]],
  [1, 29, [0.0061, 0.1718]],
  [10, 10, [0.7225, 1]],
])("%i of %i has Wilson's interval", (hits, total, interval) => {
  expect(rounded(share(hits, total))).toEqual(interval)
})

test('balanced accuracy has the interval of a difference of shares, rescaled', () => {
  // 56/70 − 48/80 lies between 0.0524 and 0.3339 by Newcombe's method.
  const { value, low, high } = balancedAccuracyOf(share(56, 70), share(48, 80))
  expect(value).toBeCloseTo(0.6)
  expect(rounded({ low: 2 * low - 1, high: 2 * high - 1 })).toEqual([0.0524, 0.3339])
})

test('a tie counts half, and a perfect area on few cases is not certain', () => {
  expect(aucOf([50, 0], [0, 0]).value).toBe(0.75)
  expect(aucOf([80, 10], [0, 0])).toMatchObject({ value: 1, high: 1 })
  expect(aucOf([80, 10], [0, 0]).low).toBeLessThan(0.5)
})

test('no cases give no figure', () => {
  expect([shareOf([]), aucOf([1], []), balancedAccuracyOf(share(1, 2), null)]).toEqual([null, null, null])
})

test('swapping the labels mirrors the area and its interval', () => {
  const risks = fc.array(fc.integer({ min: 0, max: 100 }), { minLength: 1, maxLength: 40 })
  fc.assert(
    fc.property(risks, risks, (some, others) => {
      const [area, mirrored] = [aucOf(some, others), aucOf(others, some)]
      expect(area.value).toBeCloseTo(1 - mirrored.value, 9)
      expect(area.low).toBeCloseTo(1 - mirrored.high, 9)
      expect([0, area.low, area.value, area.high, 1].toSorted((a, b) => a - b)[2]).toBe(area.value)
    }),
    { seed: 1 },
  )
})

test("the area's interval holds the true area about 95 times in 100", () => {
  const draws = fc.sample(fc.noBias(fc.integer({ min: 0, max: 999 })), { seed: 1, numRuns: 50_000 })
  // Two uniform spreads, one shifted by half its width, have an area of 7/8.
  const covers = Array.from({ length: 500 }, (_, run) => {
    const sample = draws.slice(100 * run, 100 * run + 100)
    const { low, high } = aucOf(
      sample.slice(50).map((draw) => draw + 500),
      sample.slice(0, 50),
    )
    return low <= 0.875 && 0.875 <= high
  })
  expect(shareOf(covers).value).toBeGreaterThan(0.93)
  expect(shareOf(covers).value).toBeLessThan(0.99)
})
