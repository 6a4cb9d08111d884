import fc from 'fast-check'
import ms from 'ms'
import { expect, test } from 'vitest'
import { afterWeekdayTime } from '../../src/triage/weekdays.ts'

// 1 January 2027 is a Friday.
const january = (day, hour) => new Date(2027, 0, day, hour).getTime()

test.each([
  ['within a week', january(4, 10), '2d', january(6, 10)],
  ['over a weekend', january(1, 15), '2d', january(5, 15)],
  ['from a Saturday', january(2, 12), '1h', january(4, 1)],
  ['to the end of a Friday', january(1, 0), '1d', january(4, 0)],
])('weekday time %s', (_name, start, duration, end) => {
  expect(afterWeekdayTime(start, ms(duration))).toBe(end)
})

test('weekday time adds up, and never ends on a weekend', () => {
  const span = fc.integer({ min: 1, max: ms('12d') })
  const property = fc.property(
    fc.integer({ min: january(1, 0), max: january(365, 0) }),
    span,
    span,
    (start, first, second) => {
      const end = afterWeekdayTime(start, first + second)
      expect(afterWeekdayTime(afterWeekdayTime(start, first), second)).toBe(end)
      expect([0, 6]).not.toContain(new Date(end).getDay())
    },
  )
  fc.assert(property, { seed: 1 })
})
