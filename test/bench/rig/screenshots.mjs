import sharp from 'sharp'
import { seeded } from './random.mjs'
import { times } from './timing.mjs'

const GLYPH = { width: 8, height: 12, kinds: 40 }
const LINE_PIXELS = 36

/** A PNG with lines of made-up letters, which compresses about as well as a picture of a page does. */
export function screenshot(width, height, { seed = 0, alpha = false } = {}) {
  const random = seeded('screenshot', seed)
  const glyphs = times(GLYPH.kinds, () =>
    Buffer.from(times(GLYPH.width * GLYPH.height, () => random.pick([30, 140, 250, 250]))),
  )
  const pixels = Buffer.alloc(width * height, 250)
  for (let top = LINE_PIXELS; top + GLYPH.height < height; top += LINE_PIXELS) {
    for (let left = 0, end = random() * (width - GLYPH.width); left < end; left += GLYPH.width) {
      const glyph = random.pick(glyphs)
      for (let row = 0; row < GLYPH.height; row++) {
        glyph.copy(pixels, (top + row) * width + left, row * GLYPH.width, (row + 1) * GLYPH.width)
      }
    }
  }
  const picture = sharp(pixels, { raw: { width, height, channels: 1 } }).toColourspace('srgb')
  return (alpha ? picture.ensureAlpha() : picture).png().toBuffer()
}

/** Three clippings and a window. */
export const usualScreenshots = () =>
  Promise.all([...times(3, (seed) => screenshot(800, 450, { seed })), screenshot(1600, 900, { seed: 3 })])

/** Whole screens of a laptop, with an alpha channel as macOS saves them. These must be scaled. */
export const largeScreenshots = () => Promise.all(times(4, (seed) => screenshot(2880, 1800, { seed, alpha: true })))
