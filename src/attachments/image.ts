import pLimit from 'p-limit'
import type { Sharp } from 'sharp'
import type { Image } from '../model/prompt.ts'
import { PATCH_PIXELS } from '../model/tokens.ts'

const MAX_PIXELS = 120_000_000
/** What OpenAI scales an image down to anyway. */
const MAX_SIDE = 2048
const MAX_PATCHES = 2500
/** A whole-page screenshot would be unreadable as one image, so it is cut into pages. */
const PAGE = { width: 1280, height: 1984, most: 6 }
const SEND_AS_IS_BYTES = 1_500_000
/** sharp also opens SVG, which can refer to other files. */
const FORMATS = ['png', 'jpeg', 'webp', 'gif', 'tiff', 'heif']

/** Scaling takes a core and tens of megabytes. One picture at a time leaves room for the webhooks. */
const inTurn = pLimit(1)

type Size = Pick<Image, 'width' | 'height'>

const patches = ({ width, height }: Size) => Math.ceil(width / PATCH_PIXELS) * Math.ceil(height / PATCH_PIXELS)
const scaled = ({ width, height }: Size, factor: number): Size => ({
  width: Math.max(1, Math.round(width * factor)),
  height: Math.max(1, Math.round(height * factor)),
})
const toImage = (bytes: Buffer, format: string, { width, height }: Size): Image => ({
  dataUrl: `data:image/${format};base64,${bytes.toString('base64')}`,
  width,
  height,
})

function fitted(size: Size): Size {
  let factor = Math.min(1, MAX_SIDE / Math.max(size.width, size.height))
  while (patches(scaled(size, factor)) > MAX_PATCHES) factor *= 0.99
  return scaled(size, factor)
}

async function encode(picture: Sharp, isPhoto: boolean): Promise<Image> {
  // Transparency would turn black.
  const flat = picture.flatten({ background: 'white' })
  const encoder = isPhoto ? flat.jpeg({ quality: 85 }) : flat.png({ compressionLevel: 3 })
  const { data, info } = await inTurn(() => encoder.toBuffer({ resolveWithObject: true }))
  return toImage(data, info.format, info)
}

/** The picture as the model should see it. Throws for one that is damaged, too large, animated or no picture. */
export async function prepareImage(bytes: Buffer): Promise<Image[]> {
  const { default: sharp } = await import('sharp')
  sharp.cache(false)
  const open = () => sharp(bytes, { limitInputPixels: MAX_PIXELS, autoOrient: true, failOn: 'error' })
  const { format, pages = 1, hasAlpha, orientation = 1, space, autoOrient: size } = await open().metadata()
  // One frame of a screen recording would pass for the whole of it.
  if (!FORMATS.includes(format) || pages > 1) throw new Error(`Not a still picture: ${format}`)

  const isPhoto = format === 'jpeg' || format === 'heif'
  if (size.height > Math.max(2 * MAX_SIDE, 2.5 * size.width)) {
    const page = scaled(size, Math.min(1, PAGE.width / size.width, (PAGE.most * PAGE.height) / size.height))
    const tops = Array.from({ length: Math.ceil(page.height / PAGE.height) }, (_, at) => at * PAGE.height)
    const cut = (top: number) => ({ left: 0, top, width: page.width, height: Math.min(PAGE.height, page.height - top) })
    const resized = open().resize({ ...page, fit: 'fill' })
    const whole = await inTurn(() => resized.png({ compressionLevel: 0 }).toBuffer())
    return Promise.all(tops.map((top) => encode(sharp(whole).extract(cut(top)), isPhoto)))
  }

  const target = fitted(size)
  const isPlain = ['png', 'jpeg'].includes(format) && !hasAlpha && orientation === 1 && space !== 'cmyk'
  if (!isPlain || target.width !== size.width || target.height !== size.height || bytes.length > SEND_AS_IS_BYTES) {
    return [await encode(open().resize({ ...target, fit: 'fill' }), isPhoto)]
  }
  // Damage past the header shows only in decoding, and would fail the whole call.
  await open()
    .extract({ left: 0, top: size.height - 1, width: 1, height: 1 })
    .raw()
    .toBuffer()
  return [toImage(bytes, format, size)]
}
