import { setImmediate as tick } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withRoomForFiles } from '../../src/judge/index.ts'

const PHOTO = { name: 'photo.jpg', mimeType: 'image/jpeg', size: 375_000 }
const IMAGE = { dataUrl: 'x'.repeat(500_000) }
const times = (count, value) => Array.from({ length: count }, () => value)

/** Judges issues with so many photos each, all at once, and gives the most photos and issues that were held at a time. */
async function judgeAll(issues) {
  const held = new Set()
  const most = { photos: 0, issues: 0 }
  async function judge({ photos, ticks = 3, fails = false }) {
    const readContext = async () => ({ items: [{ images: times(photos, IMAGE) }] })
    await withRoomForFiles({ files: times(photos, PHOTO) }, readContext, async (read) => {
      const material = await read()
      held.add(material)
      const heldPhotos = [...held].reduce((sum, { items }) => sum + items[0].images.length, 0)
      most.photos = Math.max(most.photos, heldPhotos)
      most.issues = Math.max(most.issues, held.size)
      for (let count = 0; count < ticks; count++) await tick()
      held.delete(material)
      if (fails) throw new Error('The model is down.')
    })
  }
  await Promise.allSettled(issues.map(judge))
  return most
}

test('issues with few pictures are judged side by side, and those with dozens one at a time', async () => {
  expect(await judgeAll(times(16, { photos: 2 }))).toEqual({ photos: 32, issues: 16 })
  expect(await judgeAll(times(16, { photos: 40 }))).toEqual({ photos: 40, issues: 1 })
})

test('whatever the issues and their faults, little is held beside the largest, and all the room comes back', async () => {
  const issue = fc.record({ photos: fc.nat(60), ticks: fc.nat(5), fails: fc.boolean() })
  await fc.assert(
    fc.asyncProperty(fc.array(issue, { maxLength: 20 }), async (issues) => {
      const largest = Math.max(0, ...issues.map(({ photos }) => photos))
      expect((await judgeAll(issues)).photos).toBeLessThanOrEqual(40 + largest)
      expect((await judgeAll(times(16, { photos: 2 }))).issues).toBe(16)
    }),
    { seed: 1, numRuns: 50 },
  )
})
