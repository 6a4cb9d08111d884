/** What OpenAI scales an image down to anyway. */
const MAX_SIDE = 2048
/** Models charge by patches of 32 pixels a side. This many cost 3,000 tokens. */
const MAX_PATCHES = 2500
const PATCH_PIXELS = 32
/** A whole-page screenshot would be unreadable as one image, so it is cut into tiles of this size. */
const STRIP_TILE = { short: 1280, long: 1984 }
const SQUARE_TILE = { width: 1600, height: 1600 }
export const MOST_TILES = 6
/** Print on an ordinary screen can just be read at half its size, and print on a dense one at a third. */
const LEAST_STRIP_SCALE = 1 / 2
const LEAST_SCALE = 1 / 3

export interface Size {
  width: number
  height: number
}

export type Tile = Size & { left: number; top: number }

const patches = ({ width, height }: Size) => Math.ceil(width / PATCH_PIXELS) * Math.ceil(height / PATCH_PIXELS)

export const scaled = ({ width, height }: Size, factor: number): Size => ({
  width: Math.max(1, Math.round(width * factor)),
  height: Math.max(1, Math.round(height * factor)),
})

function scaleToFit(size: Size): number {
  let factor = Math.min(1, MAX_SIDE / Math.max(size.width, size.height))
  while (patches(scaled(size, factor)) > MAX_PATCHES) factor *= 0.99
  return factor
}

function cut(size: Size, tile: Size): { size: Size; tiles: Tile[] } {
  const tiles: Tile[] = []
  for (let top = 0; top < size.height; top += tile.height) {
    for (let left = 0; left < size.width; left += tile.width) {
      const width = Math.min(tile.width, size.width - left)
      tiles.push({ left, top, width, height: Math.min(tile.height, size.height - top) })
    }
  }
  return { size, tiles }
}

/** The size to scale a picture to, and the tiles that cover it in reading order. Most pictures are one tile. */
export function layOut(size: Size, isPhoto: boolean): { size: Size; tiles: Tile[] } {
  const long = Math.max(size.width, size.height)
  const short = Math.min(size.width, size.height)
  if (long > Math.max(2 * MAX_SIDE, 2.5 * short)) {
    const toFitLength = Math.max(LEAST_STRIP_SCALE, (MOST_TILES * STRIP_TILE.long) / long)
    const factor = Math.max(LEAST_SCALE, Math.min(1, STRIP_TILE.short / short, toFitLength))
    const [width, height] = size.width > size.height ? (['long', 'short'] as const) : (['short', 'long'] as const)
    return cut(scaled(size, factor), { width: STRIP_TILE[width], height: STRIP_TILE[height] })
  }
  const factor = scaleToFit(size)
  // A camera records far more pixels than detail. A diagram is large because its print is small.
  if (factor < LEAST_SCALE && !isPhoto) return cut(scaled(size, LEAST_SCALE), SQUARE_TILE)
  const fitted = scaled(size, factor)
  return cut(fitted, fitted)
}
