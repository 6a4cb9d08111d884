import { bare, endOfText, lineNumbers, type Page, type Span, splice } from './markdown.ts'
import { escapeInline } from './text.ts'

export interface Row {
  line: number
  /** As written, with their escapes and padding. */
  cells: string[]
}

export interface Table {
  /** The header's names, bare. */
  columns: string[]
  rows: Row[]
  /** Where a new row goes. */
  end: number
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

/** The table of a section whose header has a Status column. Blank lines and notes between its rows don't end it. */
export function tableIn(page: Page, section: Span): Table | undefined {
  const rows = rowsIn(page, section)
  const header = rows.find(({ cells }) => cells.map(bare).includes('status'))
  if (!header) return undefined
  const below = rows.filter(({ line }) => line > header.line)
  return {
    columns: header.cells.map(bare),
    rows: below.filter(({ cells }) => /[^\s:-]/.test(cells.join(''))),
    end: (below.at(-1) ?? header).line + 1,
  }
}

export const rowsIn = ({ prose }: Page, section: Span): Row[] =>
  lineNumbers(section).flatMap((line) =>
    isRow(prose[line] ?? '') ? [{ line, cells: cellsOf(prose[line] ?? '') }] : [],
  )

export const rowText = (values: string[]): string =>
  `|${values.map((value) => (value.trim() ? ` ${escapeInline(value)} ` : ' ')).join('|')}|`

export const headerLines = (columns: string[]): string[] => [rowText(columns), rowText(columns.map(() => '---'))]

/** Adds a row, and the table too if the section has none. `values` is keyed by column. */
export function addRow(page: Page, section: Span, values: Record<string, string>): string {
  const table = tableIn(page, section)
  if (!table) {
    const lines = [...headerLines(Object.keys(values)), rowText(Object.values(values))]
    return splice(page, endOfText(page, section), 0, '', ...lines)
  }
  const cells = table.columns.map(() => '')
  for (const [name, value] of Object.entries(values)) {
    const column = columnOf(table, name)
    if (column >= 0) cells[column] = value
  }
  return splice(page, table.end, 0, rowText(cells))
}

const OTHER_NAMES: Record<string, string[]> = {
  id: [''],
  'decision needed': ['question'],
  'options notes': ['options', 'notes'],
  decision: ['answer'],
}

export function columnOf({ columns }: Pick<Table, 'columns'>, name: string): number {
  const names = [bare(name), ...(OTHER_NAMES[bare(name)] ?? [])]
  return names.map((known) => columns.indexOf(known)).find((column) => column >= 0) ?? -1
}
