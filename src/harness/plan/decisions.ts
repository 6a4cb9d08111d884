import { oneLine } from '../../lib/text.ts'
import { BULLET, lineNumbers, normalLabel, type Page, type Span, splice, unreadable } from './markdown.ts'
import { addRow, cellsOf, columnOf, type Row, rowsIn, type Table, tableIn } from './table.ts'
import { escapeInline, numbered, unescapeInline } from './text.ts'

export interface Question {
  question: string
  /** The choices, with ` / ` between them. */
  options: string
}

/** With no `decision`, it is open. */
export interface DecisionDraft extends Question {
  decision?: string | undefined
}

export interface Decision extends DecisionDraft {
  number: number
  line: number
}

export const DECISION_COLUMNS = ['ID', 'Decision Needed', 'Options / Notes', 'Status', 'Decision']
const STANDARD = { columns: DECISION_COLUMNS.map(normalLabel) }
const ID = /^[\s*_`]*D[-‑–]?(\d+)[\s*_`.]*$/i
const isStatus = (cell = '') => ['open', 'decided'].includes(normalLabel(cell))

export const decisionId = ({ number }: Pick<Decision, 'number'>): string => numbered('D', number)
export const isOpen = ({ decision }: DecisionDraft): boolean => decision === undefined
export const sameQuestion = (a: Question, b: Question): boolean =>
  oneLine(a.question).toLowerCase() === oneLine(b.question).toLowerCase()

export const optionsText = (options: string[]): string =>
  options.map((text) => text.replace(/\s+\/\s+/g, '/')).join(' / ')
export const optionsList = (text: string): string[] => text.split(/\s+\/\s+/).filter((option) => option.trim())

export function readDecisions(page: Page, section: Span): Decision[] {
  const table = tableIn(page, section)
  const [firstRow] = rowsIn(page, section)
  const hasColumns = table && DECISION_COLUMNS.every((name) => columnOf(table, name) >= 0)
  if (firstRow && !hasColumns) {
    throw unreadable(page, firstRow.line, `the table needs the columns ${DECISION_COLUMNS.join(', ')}`)
  }
  const decisions: Decision[] = []
  for (const row of table?.rows ?? []) {
    const decision = readRow(page, table as Table, row)
    if (decisions.some(({ number }) => number === decision.number)) {
      throw unreadable(page, row.line, `${decisionId(decision)} is used twice`)
    }
    decisions.push(decision)
  }
  refuseListItems(page, section, decisions)
  return decisions
}

function readRow(page: Page, table: Table, { line, cells }: Row): Decision {
  const fitted = fitToColumns(cells, table)
  if (!fitted) throw unreadable(page, line, 'cannot tell which cell is the status; write a pipe inside a cell as \\|')
  const { number, decided, ...texts } = valuesOf(fitted, table)
  if (number === undefined) throw unreadable(page, line, 'this decision needs an ID, such as D-01')
  if (decided && !texts.decision) throw unreadable(page, line, 'this row is Decided, but its Decision cell is empty')
  return { ...texts, number, line, decision: decided ? texts.decision : undefined }
}

function valuesOf(cells: string[], table: Pick<Table, 'columns'>) {
  const [id = '', question = '', options = '', status = '', decision = ''] = DECISION_COLUMNS.map((name) =>
    unescapeInline(cells[columnOf(table, name)] ?? '').trim(),
  )
  const digits = ID.exec(id)?.[1]
  return {
    number: digits ? Number(digits) : undefined,
    question,
    options,
    decision,
    decided: normalLabel(status) === 'decided',
  }
}

/** People leave pipes unescaped. The status cell shows on which side of it the extra cells belong. */
function fitToColumns(cells: string[], table: Pick<Table, 'columns'>): string[] | undefined {
  const extra = cells.length - table.columns.length
  if (extra <= 0) return cells
  const status = columnOf(table, 'Status')
  const candidates = Array.from({ length: extra + 1 }, (_, shift) => status + shift)
  const [found, ...others] = candidates.filter((at) => isStatus(cells[at]))
  if (found === undefined || others.length) return undefined
  return [
    ...joinCells(cells.slice(0, found), status),
    cells[found] ?? '',
    ...joinCells(cells.slice(found + 1), table.columns.length - status - 1),
  ]
}

/** Joins cells until `count` are left: first those that split a code span, then the last ones. */
function joinCells(cells: string[], count: number): string[] {
  const joined = [...cells]
  while (joined.length > Math.max(count, 1)) {
    const inCode = joined.slice(0, -1).findIndex((cell) => cell.split('`').length % 2 === 0)
    const at = inCode >= 0 ? inCode : joined.length - 2
    joined.splice(at, 2, `${joined[at]}\\|${joined[at + 1]}`)
  }
  return joined
}

/** A decision written as a list item would be passed over, and the work would start without it. */
function refuseListItems(page: Page, section: Span, decisions: Decision[]): void {
  const listed = new RegExp(`^\\s*(?:${BULLET}\\s+)?[*_]*D-(\\d+)`, 'i')
  for (const line of lineNumbers(section)) {
    const digits = listed.exec(page.prose[line] ?? '')?.[1]
    if (digits && !decisions.some(({ number }) => number === Number(digits))) {
      throw unreadable(page, line, 'write this decision as a row of the table')
    }
  }
}

/** The rows that ask something in an executor's output, or in a copy of the plan that it has made unreadable. */
export function raisedIn(text: string, known: Decision[]): Question[] {
  const raised: Question[] = []
  for (const [row] of text.matchAll(/(?:\||^)[ \t*]*D-?\d+[ \t*]*\|.*/gim)) {
    const cells = cellsOf(row.replace(/`+\s*$/, ''))
    const { number, question, options, decided } = valuesOf(fitToColumns(cells, STANDARD) ?? cells, STANDARD)
    const isKnown = decided && known.some((decision) => decision.number === number)
    const fresh = { question, options }
    if (!question || isKnown || !cells.slice(2).some(isStatus)) continue
    if (!raised.some((other) => sameQuestion(other, fresh))) raised.push(fresh)
  }
  return raised
}

export const decisionCells = (number: number, draft: DecisionDraft): string[] => [
  decisionId({ number }),
  draft.question,
  draft.options,
  isOpen(draft) ? 'Open' : 'Decided',
  draft.decision ?? '',
]

export function addDecision(page: Page, section: Span, draft: DecisionDraft): string {
  const number = Math.max(0, ...readDecisions(page, section).map((known) => known.number)) + 1
  const cells = decisionCells(number, draft)
  return addRow(page, section, Object.fromEntries(DECISION_COLUMNS.map((name, at) => [name, cells[at] ?? ''])))
}

/** Sets a row's status and decision, and its options if given. Its other cells stay as they were written. */
export function decide(page: Page, section: Span, { line }: Decision, decision: string, options?: string): string {
  const table = tableIn(page, section) as Table
  const written = fitToColumns(cellsOf(page.lines[line] ?? ''), table) ?? []
  const cells = table.columns.map((_, at) => written[at] ?? ' ')
  cells[columnOf(table, 'Status')] = ' Decided '
  cells[columnOf(table, 'Decision')] = ` ${escapeInline(decision)} `
  if (options !== undefined) cells[columnOf(table, 'Options / Notes')] = ` ${escapeInline(options)} `
  return splice(page, line, 1, `|${cells.join('|')}|`)
}

/** The decisions in words, for a prompt. The options go along, since a decision may be just "the second". */
export const decisionLines = (decisions: Decision[]): string[] =>
  decisions.map((row) => {
    const options = row.options ? ` (${row.options})` : ''
    return `${decisionId(row)}. ${row.question}${options} Decided: ${row.decision}`
  })
