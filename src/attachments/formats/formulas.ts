// The converter gives a cell's saved value. In a specification, the formula behind it is often the point.
import { posix } from 'node:path'
import { strFromU8 } from 'fflate'
import { DomUtils, parseDocument } from 'htmlparser2'
import { attributesOf, unpack } from './office-parts.ts'

const MOST_FORMULAS = 200
/** A sheet may be too large to parse as a tree. A formula is always its cell's first child. */
const CELL_WITH_FORMULA = /<(?:\w+:)?c\b([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?<!\/)>([^<]+)/g
const ROW_NUMBER = /(?<=\b[A-Z]{1,3})\d+\b/g

/** A formula that is filled down a column is given once. */
function formulasOfSheet(xml: string): string[] {
  const byPattern = new Map<string, string>()
  for (const [, attributes = '', formula = ''] of xml.matchAll(CELL_WITH_FORMULA)) {
    const [, column = '', row = ''] = /\br="([A-Z]+)(\d+)"/.exec(attributes) ?? []
    const pattern = `${column}:${formula.replace(ROW_NUMBER, (other) => `[${Number(other) - Number(row)}]`)}`
    if (!byPattern.has(pattern)) byPattern.set(pattern, `${column}${row}: =${formula}`)
    if (byPattern.size > MOST_FORMULAS) break
  }
  return [...byPattern.values()].map((line) => DomUtils.textContent(parseDocument(line, { xmlMode: true })))
}

/** The formulas of a workbook's visible sheets. Any other file has none. */
export function readFormulas(bytes: Buffer): { text?: string; unread?: string } {
  const links = attributesOf(bytes, 'xl/_rels/workbook.xml.rels', 'Relationship')
  const sheets = attributesOf(bytes, 'xl/workbook.xml', 'sheet').filter(({ state = '' }) => !/hidden/i.test(state))
  const parts = unpack(bytes, (path) => /^xl\/worksheets\/[^/]+\.xml$/.test(path))
  const lines = sheets.flatMap((sheet) => {
    const target = links.find(({ Id }) => Id === sheet['r:id'])?.Target ?? ''
    const [, part] = parts.find(([path]) => posix.basename(path) === posix.basename(target)) ?? []
    return part ? formulasOfSheet(strFromU8(part)).map((line) => `${sheet.name}!${line}`) : []
  })
  if (lines.length === 0) return {}
  const text = ['## Formulas (one that is filled down is given once)', '', ...lines.slice(0, MOST_FORMULAS)].join('\n')
  return { text, unread: lines.length > MOST_FORMULAS ? `formulas ${MOST_FORMULAS + 1}+` : undefined }
}
