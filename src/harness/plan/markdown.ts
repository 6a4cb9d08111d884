import { UsageError } from '../../lib/errors.ts'

/** A Markdown file as lines, so that an update touches its own lines and no others. */
export interface Page {
  file: string
  lines: string[]
  /** The same lines, with code blocks and HTML comments blanked: an example of a task is no task. */
  prose: string[]
  headings: Heading[]
}

/** Lines from `start` up to, but not including, `end`. */
export interface Span {
  start: number
  end: number
}

export interface Heading extends Span {
  level: number
  title: string
}

export const BULLET = String.raw`(?:[-*+•–—]|\d+[.)])`
export const HEADING = /^ {0,3}(#{1,6})(?:\s+|(?=\d+\.\s|T-\d))(.*)$/i
const FENCE = new RegExp(`^\\s*(?:${BULLET}\\s+)?(\`{3,}(?!.*\`)|~{3,})`)
const MAY_OPEN_BLOCK = /```|~~~|<!--/

/** Blanks code blocks and comments. `unclosed` is the one that runs to the end of the text. */
export function proseOf(lines: string[]) {
  let unclosed: { line: number; closer: string } | undefined
  const prose = lines.map((text, line) => {
    if (unclosed) {
      if (closes(text, unclosed.closer)) unclosed = undefined
      return ''
    }
    if (!MAY_OPEN_BLOCK.test(text)) return text
    const closer = FENCE.exec(text)?.[1] ?? (/^\s*<!--(?!.*-->)/.test(text) ? '-->' : undefined)
    if (closer) unclosed = { line, closer }
    return closer || /^\s*<!--.*-->\s*$/.test(text) ? '' : text
  })
  return { prose, unclosed }
}

function closes(text: string, closer: string): boolean {
  if (closer === '-->') return text.includes(closer)
  const fence = text.trim()
  return fence.startsWith(closer) && /^(`+|~+)$/.test(fence)
}

export function readPage(file: string, text: string): Page {
  const lines = text.split('\n')
  const { prose, unclosed } = proseOf(lines)
  if (unclosed) throw unreadable({ file }, unclosed.line, `this block is never closed; end it with ${unclosed.closer}`)
  return { file, lines, prose, headings: headingsOf(prose) }
}

function headingsOf(prose: string[]): Heading[] {
  const headings: Heading[] = []
  // The headings whose sections hold the current line, the outermost first.
  const open: Heading[] = []
  prose.forEach((text, start) => {
    const match = HEADING.exec(text)
    if (!match) return
    const [, marks = '', title = ''] = match
    const heading = { level: marks.length, title: title.trim().replace(/\s#+$/, ''), start, end: prose.length }
    for (let last = open.at(-1); last && last.level >= heading.level; last = open.at(-1)) {
      last.end = start
      open.pop()
    }
    open.push(heading)
    headings.push(heading)
  })
  return headings
}

export const unreadable = ({ file }: { file: string }, line: number, why: string) =>
  new UsageError(`${file}:${line + 1}: ${why}.`)

/** A heading, label or status without its letter case, emphasis, number and punctuation. */
export const normalLabel = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}]+/gu, ' ')
    .trim()

/** A long plan is mostly headings of steps, such as `T-07. Add it`, and none of those names a section. */
const STEP_TITLE = /^T-\d/

export const findSection = (page: Page, names: string[]): Heading | undefined =>
  page.headings.find(({ title }) => !STEP_TITLE.test(title) && names.includes(normalLabel(title)))

export const lineNumbers = ({ start, end }: Span): number[] => Array.from({ length: end - start }, (_, i) => start + i)

export const textUnder = ({ lines }: Page, { start, end }: Span): string =>
  lines
    .slice(start + 1, end)
    .join('\n')
    .replace(/^\s*\n/, '')
    .trimEnd()

/** The line after the last one that has text. */
export function endOfText({ lines }: Page, span: Span): number {
  let last = span.end - 1
  while (last > span.start && !lines[last]?.trim()) last--
  return Math.max(last, span.start) + 1
}

const indentOf = (text = ''): number => text.replaceAll('\t', '    ').search(/\S|$/)

/** The list item at `start`, with the lines that are indented under it. */
export function itemAt(page: Page, start: number): Span {
  const { lines } = page
  let end = start + 1
  while (end < lines.length && (!lines[end]?.trim() || indentOf(lines[end]) > indentOf(lines[start]))) end++
  return { start, end: endOfText(page, { start, end }) }
}

const FIELD = new RegExp(`^(\\s*(?:${BULLET}\\s+)?[*_]*(\\p{L}[\\p{L} -]*)[*_]*:(?:\\*\\*|__)?)\\s*(.*)$`, 'u')

/** The lines of the form `- Label: value` in a span. */
export function fieldsIn(page: Page, span: Span, labels: string[]) {
  return lineNumbers(span).flatMap((line) => {
    const [, lead, label = '', value = ''] = FIELD.exec(page.prose[line] ?? '') ?? []
    return lead && labels.includes(normalLabel(label)) ? [{ line, lead, value: value.trim() }] : []
  })
}

export const splice = ({ lines }: Page, at: number, count: number, ...added: string[]): string =>
  lines.toSpliced(at, count, ...added).join('\n')
