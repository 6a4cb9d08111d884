import { readFileSync } from 'node:fs'
import sharp from 'sharp'
import { createFileReader } from '../../src/attachments/read.ts'

/** Generated files: LibreOffice saved the Office ones, libheif the HEIC, and Pillow the BMP and the animated PNG. */
export const sample = (name) => readFileSync(new URL(`samples/${name}`, import.meta.url))

export const attachment = (name, size, mimeType = null) => ({
  id: name,
  url: name,
  name,
  mimeType,
  size,
  author: 'ann',
  created: 0,
})

export function read(name, content = sample(name), { mimeType = null, seesImages = true } = {}) {
  const bytes = Buffer.from(content)
  return createFileReader(async () => bytes, seesImages)(attachment(name, bytes.length, mimeType))
}

export const plain = (width, height, background = 'red') =>
  sharp({ create: { width, height, channels: 3, background } })

export const sizes = ({ images }) => images.map(({ width, height }) => `${width}x${height}`)

/** Red, green and blue of a pixel, each as 0 or 1. */
export async function colourAt({ dataUrl }, left, top) {
  const picture = sharp(Buffer.from(dataUrl.split(',')[1], 'base64'))
  const pixel = await picture.extract({ left, top, width: 1, height: 1 }).raw().toBuffer()
  return [...pixel].map((value) => Math.round(value / 255))
}

const CJK_FONT =
  '<</Type/Font/Subtype/Type0/BaseFont/HeiseiKakuGo-W5/Encoding/UniJIS-UTF16-H/DescendantFonts[<</Type/Font' +
  '/Subtype/CIDFontType0/BaseFont/HeiseiKakuGo-W5/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 5>>>>]>>'
const UNMAPPED_FONT =
  '<</Type/Font/Subtype/Type0/BaseFont/Own/Encoding/Identity-H/DescendantFonts[<</Type/Font' +
  '/Subtype/CIDFontType2/BaseFont/Own/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]>>'

/** Drawing commands for the pages of `pdf`. */
export const draw = {
  text: (text) => `BT /Latin 9 Tf 9 9 Td (${text}) Tj ET `,
  japanese: (text) => `BT /Cjk 9 Tf 9 40 Td <${Buffer.from(text, 'utf16le').swap16().toString('hex')}> Tj ET `,
  unmappedText: 'BT /Unmapped 9 Tf 9 40 Td <002400250026> Tj ET ',
  redPicture: (width, height) =>
    `q ${width} 0 0 ${height} 0 0 cm BI /W 1 /H 1 /CS /RGB /BPC 8 /F /AHx ID ff0000> EI Q `,
  table: '20 20 90 20 re S 20 40 90 20 re S 20 60 90 20 re S 20 20 m 20 80 l S ',
  arrows: '20 20 m 60 60 l S 60 60 m 90 20 l S 90 20 m 120 60 l S ',
}

/** A page is its drawing commands, or those and an annotation. Pages are narrow, since that renders quickly. */
export function pdf(pages) {
  const fonts = `/Latin<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/Cjk${CJK_FONT}/Unmapped${UNMAPPED_FONT}`
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${3 + 2 * at} 0 R`).join(' ')}]>>`,
    ...pages.flatMap((page, at) => {
      const [commands, annotation = ''] = [page].flat()
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 140 700]/Contents ${4 + 2 * at} 0 R` +
          `/Resources<</Font<<${fonts}>>>>/Annots[${annotation}]>>`,
        `<</Length ${commands.length}>>stream\n${commands}\nendstream`,
      ]
    }),
  ]
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('')
  return Buffer.from(`%PDF-1.4\n${body}trailer<</Root 1 0 R>>\n%%EOF`)
}
