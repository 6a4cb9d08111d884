import { endOfText, lineNumbers, normalLabel, type Page, type Span, splice } from './markdown.ts'
import { escapeInline } from './text.ts'

export interface Row {
  line: number
  /** As written, with their escapes and padding. */
  cells: string[]
}

export interface Table {
  /** The header's names, as `normalLabel` gives them. */
  columns: string[]
  rows: Row[]
}

export function cellsOf(text: string): string[] {
  const cells = ['']
  for (const [piece] of text.trim().matchAll(/\\.?|\||[^\\|]+/g)) {
    if (piece === '|') cells.push('')
    else cells[cells.length - 1] += piece
  }
  return cells.slice(cells[0] === '' ? 1 : 0, cells.at(-1) === '' ? -1 : undefined)
}

const isRow = (text: string) => /^\s*(\||[DT]-?\d+\s*\|)/i.test(text) || cellsOf(text).length > 3

/** The header of a section's table, which has a Status column. The rows below it are not read. */
export function headerIn({ prose }: Page, section: Span): { line: number; columns: string[] } | undefined {
  for (let line = section.start; line < section.end; line++) {
    const text = prose[line] ?? ''
    const columns = isRow(text) ? cellsOf(text).map(normalLabel) : []
    if (columns.includes('status')) return { line, columns }
  }
  return undefined
}

/** Blank lines and notes between a table's rows don't end it. */
export function tableIn(page: Page, section: Span): Table | undefined {
  const header = headerIn(page, section)
  if (!header) return undefined
  const below = rowsIn(page, { start: header.line + 1, end: section.end })
  return { columns: header.columns, rows: below.filter(hasValues) }
}

/** False for an empty row, and for the dashes under a header. */
export const hasValues = ({ cells }: Row): boolean => /[^\s:-]/.test(cells.join(''))

export const rowsIn = ({ prose }: Page, section: Span): Row[] =>
  lineNumbers(section).flatMap((line) =>
    isRow(prose[line] ?? '') ? [{ line, cells: cellsOf(prose[line] ?? '') }] : [],
  )

export const rowText = (values: string[]): string =>
  `|${values.map((value) => (value.trim() ? ` ${escapeInline(value)} ` : ' ')).join('|')}|`

export const headerLines = (columns: string[]): string[] => [rowText(columns), rowText(columns.map(() => '---'))]

/** Adds a row, and the table too if the section has none. `values` is keyed by column. */
export function addRow(page: Page, section: Span, values: Record<string, string>): string {
  const header = headerIn(page, section)
  if (!header) {
    const lines = [...headerLines(Object.keys(values)), rowText(Object.values(values))]
    return splice(page, endOfText(page, section), 0, '', ...lines)
  }
  const cells = header.columns.map(() => '')
  for (const [name, value] of Object.entries(values)) {
    const column = columnOf(header, name)
    if (column >= 0) cells[column] = value
  }
  const lastRow = page.prose.findLastIndex((text, line) => line < section.end && isRow(text))
  return splice(page, lastRow + 1, 0, rowText(cells))
}

const OTHER_NAMES: Record<string, string[]> = {
  id: [''],
  'decision needed': ['question'],
  'options notes': ['options', 'notes'],
  decision: ['answer'],
}

export function columnOf({ columns }: Pick<Table, 'columns'>, name: string): number {
  const names = [normalLabel(name), ...(OTHER_NAMES[normalLabel(name)] ?? [])]
  return names.map((known) => columns.indexOf(known)).find((column) => column >= 0) ?? -1
}
