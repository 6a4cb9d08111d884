// What we need of a PDF's page, over PDFium's C interface. Every number that names a thing is a pointer.
import { init } from '@embedpdf/pdfium'
import { range } from '../content.ts'
import { type Size, scaled } from './layout.ts'

const OBJECT = { path: 2, image: 3, form: 5 }
/** Notes, links, their pop-ups and form fields hold only text. Other annotations mark or draw on the page. */
const TEXT_ANNOTATIONS = [1, 2, 16, 20]
const RENDER_ANNOTATIONS = 0x01
const RENDER_AS_RGBA = 0x10
const WHITE = 0xffffffff

/** A letterhead's logo covers less than `area` of a page, and lies within `margin` of its top or bottom. */
const LOGO = { area: 0.02, margin: 0.15 }
/** Tables, underlines and bullets are drawn too, but as rectangles or very small. A few other shapes make a drawing. */
const DRAWING = { shapes: 3, leastPoints: 6, rectangleSegments: 5 }
/** About 130 dots per inch on A4, at which small print can be read. A larger sheet gets as many, and so more pixels. */
const PIXELS_PER_POINT = 1.8
const LONG_SIDE_PIXELS = { least: 1400, most: 4000 }

const pdfium = await init({})
pdfium.PDFiumExt_Init()
const { malloc, free } = pdfium.pdfium.wasmExports
/** The view changes whenever the module's memory grows. */
const heap = () => pdfium.pdfium.HEAPU8
const scratch = malloc(16)

const indexes = (count: number) => range(0, count - 1)

/** Throws for a file that is damaged or needs a password. */
export function openPdf(bytes: Buffer) {
  const data = malloc(bytes.length)
  heap().set(bytes, data)
  const document = pdfium.FPDF_LoadMemDocument(data, bytes.length, '')
  if (!document) {
    free(data)
    throw new Error('Not a readable PDF')
  }
  return {
    pageCount: pdfium.FPDF_GetPageCount(document),
    embeddedFileCount: pdfium.FPDFDoc_GetAttachmentCount(document),
    /** Pages count from 1. A damaged page gives nothing. */
    openPage(number: number) {
      const page = pdfium.FPDF_LoadPage(document, number - 1)
      return page ? describePage(page) : undefined
    },
    close() {
      pdfium.FPDF_CloseDocument(document)
      free(data)
    },
  }
}

function describePage(page: number) {
  const size = { width: pdfium.FPDF_GetPageWidthF(page), height: pdfium.FPDF_GetPageHeightF(page) }
  const { text, hasUnknownLetters } = printedText(page)
  const { notes, hasMarks } = annotations(page)
  const isOnlyDrawn = !text.trim() && pdfium.FPDFPage_CountObjects(page) > 0
  return {
    text: [text, ...notes].join('\n').replace(/\r\n?/g, '\n').trim(),
    /** Whether the page holds something that its text does not tell. */
    mustBeSeen: isOnlyDrawn || hasUnknownLetters || hasMarks || hasGraphics(page, size),
    render: () => render(page, size),
    close: () => pdfium.FPDF_ClosePage(page),
  }
}

/** Lends `write` a buffer for so many bytes of UTF-16, and returns what it wrote. */
function readString(bytes: number, write: (buffer: number) => void): string {
  const buffer = malloc(bytes + 2)
  heap().fill(0, buffer, buffer + bytes + 2)
  write(buffer)
  const text = Buffer.from(heap().buffer, buffer, bytes).toString('utf16le')
  free(buffer)
  return text.replaceAll('\0', '')
}

function printedText(page: number) {
  const letters = pdfium.FPDFText_LoadPage(page)
  const count = Math.max(0, pdfium.FPDFText_CountChars(letters))
  const text = readString(2 * count, (buffer) => pdfium.FPDFText_GetText(letters, 0, count, buffer))
  // A font need not say which letters its shapes stand for. Its text then comes out as nonsense.
  const unknown = indexes(count).filter((at) => pdfium.FPDFText_HasUnicodeMapError(letters, at) === 1).length
  pdfium.FPDFText_ClosePage(letters)
  // PDFium puts U+FFFE for the hyphen at the end of a line.
  return { text: unknown > count / 2 ? '' : text.replaceAll('\uFFFE', '-'), hasUnknownLetters: unknown > count / 50 }
}

function annotations(page: number) {
  const notes: string[] = []
  let hasMarks = false
  for (const at of indexes(pdfium.FPDFPage_GetAnnotCount(page))) {
    const annotation = pdfium.FPDFPage_GetAnnot(page, at)
    const get = (key: string) => {
      const bytes = pdfium.FPDFAnnot_GetStringValue(annotation, key, 0, 0)
      return readString(bytes, (buffer) => pdfium.FPDFAnnot_GetStringValue(annotation, key, buffer, bytes))
    }
    // `V` is the value of a form's field. `T` is the field's name, or the author of a comment.
    const note = get('V') || get('Contents')
    if (note) notes.push(`[${[get('T'), note].filter(Boolean).join(': ')}]`)
    hasMarks ||= !TEXT_ANNOTATIONS.includes(pdfium.FPDFAnnot_GetSubtype(annotation))
    pdfium.FPDFPage_CloseAnnot(annotation)
  }
  return { notes, hasMarks }
}

function boundsOf(object: number): Size & { bottom: number; top: number } {
  pdfium.FPDFPageObj_GetBounds(object, scratch, scratch + 4, scratch + 8, scratch + 12)
  const [left = 0, bottom = 0, right = 0, top = 0] = new Float32Array(heap().buffer, scratch, 4)
  return { width: right - left, height: top - bottom, bottom, top }
}

/** An object, or all that is in it if it is a group, which PDF calls a form. */
function* flatten(object: number): Generator<number> {
  if (pdfium.FPDFPageObj_GetType(object) !== OBJECT.form) return yield object
  for (const at of indexes(pdfium.FPDFFormObj_CountObjects(object))) {
    yield* flatten(pdfium.FPDFFormObj_GetObject(object, at))
  }
}

function isShape(object: number): boolean {
  if (pdfium.FPDFPageObj_GetType(object) !== OBJECT.path) return false
  const { width, height } = boundsOf(object)
  const isRectangle = pdfium.FPDFPath_CountSegments(object) === DRAWING.rectangleSegments
  return Math.min(width, height) > DRAWING.leastPoints && !isRectangle
}

function hasGraphics(page: number, size: Size): boolean {
  let pictureArea = 0
  let shapes = 0
  for (const at of indexes(pdfium.FPDFPage_CountObjects(page))) {
    const outer = pdfium.FPDFPage_GetObject(page, at)
    const objects = [...flatten(outer)]
    shapes += objects.filter(isShape).length
    // Only the outermost object is measured in the page's own units.
    if (objects.some((object) => pdfium.FPDFPageObj_GetType(object) === OBJECT.image)) {
      const { width, height, bottom, top } = boundsOf(outer)
      const isInMargin = top < LOGO.margin * size.height || bottom > (1 - LOGO.margin) * size.height
      if (!isInMargin && Math.min(width, height) > DRAWING.leastPoints) return true
      pictureArea += width * height
    }
    if (shapes >= DRAWING.shapes || pictureArea >= LOGO.area * size.width * size.height) return true
  }
  return false
}

function render(page: number, points: Size) {
  const long = Math.max(points.width, points.height)
  const pixels = Math.min(LONG_SIDE_PIXELS.most, Math.max(LONG_SIDE_PIXELS.least, long * PIXELS_PER_POINT))
  const { width, height } = scaled(points, pixels / long)
  const bitmap = pdfium.FPDFBitmap_Create(width, height, 1)
  pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE)
  pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, RENDER_ANNOTATIONS | RENDER_AS_RGBA)
  const start = pdfium.FPDFBitmap_GetBuffer(bitmap)
  const data = heap().slice(start, start + 4 * width * height)
  pdfium.FPDFBitmap_Destroy(bitmap)
  return { data, width, height }
}
