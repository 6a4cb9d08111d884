import sharp, { type Sharp } from 'sharp'
import type { Image } from '../../model/prompt.ts'
import { type Content, MOST_IMAGES, nameNumbers, range, toContent } from '../content.ts'
import { layOut, MOST_TILES, type Size } from './layout.ts'

const MAX_PIXELS = 120_000_000
/** Every issue in progress holds its images several times over, as text and as a request. */
const IMAGE_BYTES = 400_000
const JPEG_QUALITIES = [85, 60, 35]
/** sharp also opens SVG, which can refer to other files. */
const FORMATS = ['png', 'jpeg', 'webp', 'gif', 'tiff', 'heif']
/** The brands, in a file's first box, of what an iPhone saves. sharp's own build has no decoder for them. */
const HEIC = /^.{4}ftyp(hei[cx]|hev[cx]|m[is]f1(?!.*avi[fs]))/s
const HEIF_SEQUENCE = /^.{4}ftyp(avis|msf1|hev[cx])/s

sharp.cache(false)

type Pixels = Size & { data: Uint8Array | Uint8ClampedArray }

const toImage = (bytes: Buffer, format: string, { width, height }: Size): Image => ({
  dataUrl: `data:image/${format};base64,${bytes.toString('base64')}`,
  width,
  height,
})

/** PNG keeps print sharp, so it is used unless it comes out too large. */
async function encode(tile: Sharp, size: Size, isPhoto: boolean): Promise<Image> {
  let bytes = isPhoto ? undefined : await tile.clone().png({ compressionLevel: 3 }).toBuffer()
  let format = 'png'
  for (const quality of JPEG_QUALITIES) {
    if (bytes && bytes.length <= IMAGE_BYTES) break
    bytes = await tile.clone().jpeg({ quality }).toBuffer()
    format = 'jpeg'
  }
  return toImage(bytes as Buffer, format, size)
}

async function scaleAndCut(picture: Sharp, original: Size, isPhoto: boolean): Promise<Content> {
  const { size, tiles } = layOut(original, isPhoto)
  const shown = tiles.slice(0, MOST_TILES)
  const width = Math.max(...shown.map((tile) => tile.left + tile.width))
  const height = Math.max(...shown.map((tile) => tile.top + tile.height))
  const { data, info } = await picture
    // Transparency would turn black.
    .flatten({ background: 'white' })
    .resize({ ...size, fit: 'fill' })
    .extract({ left: 0, top: 0, width, height })
    .raw()
    .toBuffer({ resolveWithObject: true })
  const raw = { width, height, channels: info.channels }
  const images: Image[] = []
  for (const tile of shown) images.push(await encode(sharp(data, { raw }).extract(tile), tile, isPhoto))
  return toContent({ images, unread: [nameNumbers('part', range(shown.length + 1, tiles.length))] })
}

/** Prepares pixels of four bytes each, in the order red, green, blue and alpha. */
export function readPixels({ data, width, height }: Pixels, isPhoto = false): Promise<Content> {
  return scaleAndCut(sharp(data, { raw: { width, height, channels: 4 } }), { width, height }, isPhoto)
}

async function readHeic(bytes: Buffer): Promise<Content> {
  const { default: heic } = await import('heic-decode')
  const pictures = await heic.all({ buffer: bytes })
  return readPages(pictures.length, async (page) => {
    const picture = pictures[page]
    return picture ? readPixels(await picture.decode(), true) : {}
  })
}

async function readBmp(bytes: Buffer): Promise<Content> {
  const { decode } = await import('bmp-ts')
  const { data, width, height } = decode(bytes, { toRGBA: true })
  // Most BMP files have no alpha, and leave its byte at zero, which would make every pixel transparent.
  for (let at = 3; at < data.length; at += 4) data[at] = 255
  return readPixels({ data, width, height })
}

async function readPages(count: number, readPage: (page: number) => Promise<Content>): Promise<Content> {
  if (count === 1) return readPage(0)
  const images: Image[] = []
  const unread: number[] = []
  for (const page of range(1, count)) {
    const content = images.length < MOST_IMAGES ? await readPage(page - 1) : {}
    if (!addIfRoom(images, content) || content.unread) unread.push(page)
  }
  const shown = range(1, count).filter((page) => !unread.includes(page))
  return toContent({ images, imagesFrom: nameNumbers('page', shown), unread: [nameNumbers('page', unread)] })
}

/** Adds the images of a page or a picture to those of its document, if it has any and they all fit. */
export function addIfRoom(all: Image[], { images }: Content): boolean {
  if (!images || all.length + images.length > MOST_IMAGES) return false
  all.push(...images)
  return true
}

/** sharp takes an animated PNG for a still one. Its `acTL` chunk, ahead of the pixels, starts with the frame count. */
function framesOfPng(bytes: Buffer): number {
  for (let at = 8; at + 12 <= bytes.length; at += 12 + bytes.readUInt32BE(at)) {
    if (bytes.toString('latin1', at + 4, at + 8) === 'acTL') return Math.min(bytes.readUInt32BE(at + 8), 100_000)
  }
  return 1
}

const openPage = (bytes: Buffer, page = 0) =>
  sharp(bytes, { limitInputPixels: MAX_PIXELS, autoOrient: true, failOn: 'error', page })

async function readStill(bytes: Buffer, page: number): Promise<Content> {
  const { format, hasAlpha, orientation = 1, space, autoOrient: size } = await openPage(bytes, page).metadata()
  const isPhoto = format === 'jpeg' || format === 'heif'
  const [tile] = layOut(size, isPhoto).tiles
  const isPlain = ['png', 'jpeg'].includes(format) && !hasAlpha && orientation === 1 && space !== 'cmyk'
  const isSmall = tile?.width === size.width && tile.height === size.height && bytes.length <= IMAGE_BYTES
  const isAnimated = format === 'png' && framesOfPng(bytes) > 1
  if (!isPlain || !isSmall || isAnimated) return scaleAndCut(openPage(bytes, page), size, isPhoto)
  // Damage past the header shows only in decoding, and would fail the whole call.
  await openPage(bytes)
    .extract({ left: 0, top: size.height - 1, width: 1, height: 1 })
    .raw()
    .toBuffer()
  return { images: [toImage(bytes, format, size)] }
}

async function readWithSharp(bytes: Buffer): Promise<Content> {
  const { format, pages = 1 } = await openPage(bytes).metadata()
  if (!FORMATS.includes(format)) return {}
  if (format === 'tiff' || format === 'heif') return readPages(pages, (page) => readStill(bytes, page))
  const { images, unread } = await readStill(bytes, 0)
  const frames = format === 'png' ? framesOfPng(bytes) : pages
  return toContent({ images, unread: [unread, nameNumbers('frame', range(2, frames))] })
}

/** The picture as the model should see it, whatever its name claims. Throws for one that is damaged or too large. */
export async function readImage(bytes: Buffer): Promise<Content> {
  const start = bytes.toString('latin1', 0, 40)
  if (start.startsWith('BM')) return readBmp(bytes)
  const content = await (HEIC.test(start) ? readHeic(bytes) : readWithSharp(bytes))
  // Neither library counts the frames of these.
  return HEIF_SEQUENCE.test(start) ? toContent({ ...content, unread: [content.unread, 'frames 2+'] }) : content
}
