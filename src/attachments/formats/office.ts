import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { posix } from 'node:path'
import { initSync, toMarkdownBytes } from '@firecrawl/anydoc-wasm'
import { strFromU8, unzipSync } from 'fflate'
import { DomUtils } from 'htmlparser2'
import type { Image } from '../../model/prompt.ts'
import { type Content, MOST_IMAGES, nameNumbers, shortList, toContent } from '../content.ts'
import { readFormulas } from './formulas.ts'
import { attributesOf, parseXml, unpack } from './office-parts.ts'

const MIB = 1024 * 1024
const UNPACKED = { bytes: 150 * MIB, xmlBytes: 30 * MIB, parts: 10_000 }

/** Parts with people's words that the converter may leave out: comments, page headers, shapes on sheets, SmartArt. */
const SIDE_TEXT = /\/(\w*comment[^/]*|header\d*|footer\d*|drawing\d+|diagrams\/data\d*)\.xml$/i
/** Pictures, recordings, other programs' objects, and the web pages that exporters put into a Word file. */
const EMBEDDED = /(^|\/)(media|embeddings)\/[^/]+$|(^|\/)(af|alt)?chunk[^/]*$|\.(html?|mht|rtf)$/i
/** What these parts link to is a template's decoration, or the workbook behind a chart whose numbers are read. */
const NOT_CONTENT = /slideMaster|slideLayout|notesMaster|theme|header|footer|numbering|charts\//
/** The parts that hold a document's, a slide's or a sheet's shapes. */
const WITH_SHAPES = /^(word\/document|ppt\/slides\/\w+|xl\/drawings\/drawing\d+)\.xml$/
/** A line, an arrow, SmartArt, ink or any other shape. Text boxes and pictures are plain rectangles. */
const DRAWING = /<\w+:(cxnSp|custGeom|relIds|contentPart)\b|<v:(line|polyline|oval)\b|<\w+:prstGeom prst="(?!rect")/

initSync({ module: readFileSync(createRequire(import.meta.url).resolve('@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm')) })

const sum = (parts: { originalSize: number }[]) => parts.reduce((total, part) => total + part.originalSize, 0)

/** Refuses a zip bomb by its directory, before anything is unpacked. One that lies there meets the memory limit. */
function listParts(bytes: Buffer): string[] {
  const parts: { name: string; originalSize: number }[] = []
  unzipSync(bytes, {
    filter(part) {
      if (parts.push(part) > UNPACKED.parts) throw new Error('Too many parts')
      return false
    },
  })
  const xml = parts.filter(({ name }) => !EMBEDDED.test(name))
  if (sum(parts) > UNPACKED.bytes || sum(xml) > UNPACKED.xmlBytes) throw new Error('Too large when unpacked')
  return parts.map(({ name }) => name).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
}

/** A part's name is the file's own text, and goes into a comment. */
const nameOf = (path: string) =>
  posix
    .basename(path)
    .replace(/[^\w.-]/g, '_')
    .slice(-40)

function sideTexts(bytes: Buffer, body: string): string[] {
  return unpack(bytes, (path) => SIDE_TEXT.test(path)).flatMap(([path, part]) => {
    const paragraphs = DomUtils.getElementsByTagName((tag) => /^(\w+:)?(p|text)$/.test(tag), parseXml(part))
    const lines = paragraphs.map((paragraph) => {
      const runs = DomUtils.getElementsByTagName((tag) => /^(\w+:)?t$/.test(tag), paragraph)
      return DomUtils.textContent(paragraph.name.endsWith('text') ? paragraph : runs).trim()
    })
    const missing = [...new Set(lines)].filter((line) => !body.includes(line))
    return missing.length > 0 ? `## ${posix.basename(path)}\n\n${missing.join('\n')}` : []
  })
}

/** What the converter passes over without a word: all that a workbook hides, and a sheet or slide that is cut off. */
function skippedParts(bytes: Buffer): (string | undefined)[] {
  const isSheetOrSlide = (path: string) => /\/(worksheets|slides)\/\w+\.xml$/.test(path)
  const pages = unpack(bytes, isSheetOrSlide).map(([path, part]) => ({ path, xml: strFromU8(part).trimEnd() }))
  const damaged = pages.filter(({ xml }) => !/(worksheet|sld)>$/.test(xml.slice(-20)))
  const hidesCells = pages.some(({ xml }) => /<(\w+:)?(row|col) [^<>]*hidden="(1|true)"/.test(xml))
  const hiddenSheets = attributesOf(bytes, 'xl/workbook.xml', 'sheet').flatMap(({ state = '' }, at) =>
    /hidden/i.test(state) ? at + 1 : [],
  )
  return [
    shortList(damaged.map(({ path }) => nameOf(path))),
    nameNumbers('hidden sheet', hiddenSheets),
    hidesCells ? 'hidden cells' : undefined,
  ]
}

const hasDrawings = (bytes: Buffer) =>
  unpack(bytes, (path) => WITH_SHAPES.test(path)).some(([, part]) => DRAWING.test(strFromU8(part)))

function embeddedParts(bytes: Buffer, parts: string[]): string[] {
  const links = unpack(bytes, (path) => path.endsWith('.rels') && !NOT_CONTENT.test(path))
    .flatMap(([, part]) => DomUtils.getElementsByTagName('Relationship', parseXml(part)))
    .map(({ attribs }) => posix.basename(attribs.Target ?? ''))
  const linked = new Set(links)
  // Office stores a PNG copy beside each SVG.
  return parts.filter((path) => EMBEDDED.test(path) && linked.has(posix.basename(path)) && !path.endsWith('.svg'))
}

/** A Word, Excel or PowerPoint file as Markdown, with its pictures. */
export async function readOffice(bytes: Buffer, { seesImages }: { seesImages: boolean }): Promise<Content> {
  const parts = listParts(bytes)
  const body = toMarkdownBytes(bytes)
  const formulas = readFormulas(bytes)
  const text = [body.trim(), ...sideTexts(bytes, body), formulas.text].filter(Boolean).join('\n\n')

  const images: Image[] = []
  const shown: string[] = []
  const unread: string[] = []
  for (const path of embeddedParts(bytes, parts)) {
    const name = nameOf(path)
    let isWhole = false
    if (seesImages && images.length < MOST_IMAGES) {
      const { addIfRoom, readImage } = await import('./image.ts')
      const [[, part = []] = []] = unpack(bytes, (each) => each === path)
      const picture: Content = await readImage(Buffer.from(part)).catch(() => ({}))
      const isShown = addIfRoom(images, picture)
      if (isShown) shown.push(name)
      isWhole = isShown && !picture.unread
    }
    if (!isWhole) unread.push(name)
  }
  const skipped = [...skippedParts(bytes), formulas.unread, hasDrawings(bytes) ? 'drawings' : undefined]
  return toContent({ text, images, imagesFrom: shortList(shown), unread: [...skipped, shortList(unread)] })
}
