import fc from 'fast-check'
import { expect, test } from 'vitest'
import { nameNumbers, range } from '../../src/attachments/content.ts'
import { layOut } from '../../src/attachments/formats/layout.ts'

const RUNS = { seed: 14, numRuns: 200 }

test("a picture's tiles cover it once, each fits the model, and only a photo shrinks below a third", () => {
  const side = fc.integer({ min: 1, max: 30_000 })
  const property = fc.property(side, side, fc.boolean(), (width, height, isPhoto) => {
    const { size, tiles } = layOut({ width, height }, isPhoto)
    expect(tiles.reduce((area, tile) => area + tile.width * tile.height, 0)).toBe(size.width * size.height)
    const fits = (tile) =>
      Math.max(tile.width, tile.height) <= 2048 && Math.ceil(tile.width / 32) * Math.ceil(tile.height / 32) <= 2500
    expect(tiles.every(fits)).toBe(true)
    expect(size.width).toBeLessThanOrEqual(width)
    if (!isPhoto) expect(size.width).toBeGreaterThanOrEqual(Math.floor(width / 3))
  })
  fc.assert(property, RUNS)
})

test('a note names exactly the numbers that it was given', () => {
  const property = fc.property(fc.subarray(range(1, 16), { minLength: 1 }), (numbers) => {
    const spans = nameNumbers('page', numbers).match(/[\d-]+/g)
    const named = spans
      .map((span) => span.split('-').map(Number))
      .flatMap(([first, last = first]) => range(first, last))
    expect(named).toEqual(numbers)
  })
  fc.assert(property, RUNS)
  expect(nameNumbers('page', [1, 3, 5, 7, 9, 11, 13, 15, 17, 19])).toBe('pages 1, 3, 5, 7, 9, 11, 13, 15 (+2)')
})
