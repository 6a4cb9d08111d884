import { HEADING, itemAt, normalLabel, type Page, proseOf, type Span } from './markdown.ts'

/** A list in an author's text. It may hold the steps of the work, or something else, such as how to reproduce a bug. */
export interface AuthorList extends Span {
  /** The heading or line above it. */
  label: string
  /** Word for word, without their bullets. */
  items: string[]
  looksLikeSteps: boolean
}

const ITEM = /^( {0,3})(?:([-*+•]\s+)|(?:\d+[.)]|step \d+[.:)])\s+)(?:\[[ xX]?\]\s+)?(?=\S)/i
const STEPS = /^(?:(?:implementation|work) )?(?:steps|plan|tasks|to ?do)$/
const NOT_STEPS = /reproduc|acceptance|criteria|expected|actual|scope|question|decision|option/

export function listsIn(text: string): AuthorList[] {
  const lines = text.split('\n')
  const page: Page = { file: '', lines, prose: proseOf(lines).prose, headings: [] }
  const lists: AuthorList[] = []
  for (let line = 0; line < lines.length; line++) {
    const [marker, , bullet] = ITEM.exec(page.prose[line] ?? '') ?? []
    if (!marker) continue
    const { end } = wrappedItemAt(page, line)
    const body = lines.slice(line + 1, end).map((next) => unindent(next, marker.length))
    const item = [lines[line]?.slice(marker.length), ...body].join('\n').trimEnd()
    const last = lists.at(-1)
    const linesAbove = lines.slice(last?.end ?? 0, line)
    if (last && linesAbove.every((above) => !above.trim())) {
      last.items.push(item)
      last.end = end
    } else lists.push({ start: line, end, items: [item], ...labelOf(linesAbove, !bullet) })
    line = end - 1
  }
  return lists
}

const unindent = (line: string, most: number) => line.slice(Math.min(most, line.search(/\S|$/)))

/** An item goes on in a line or a code block that its author put right below it, without an indent. */
function wrappedItemAt(page: Page, start: number): Span {
  const { lines, prose } = page
  const inCode = (line: number) => prose[line] === '' && lines[line] !== ''
  const isWrapped = (text = '') => text.trim() && !ITEM.test(text) && !HEADING.test(text) && !text.trim().endsWith(':')
  let { end } = itemAt(page, start)
  while (inCode(end) || isWrapped(prose[end]) || proseOf(lines.slice(start, end)).unclosed) {
    if (end >= lines.length) break
    end = itemAt(page, end).end
  }
  return { start, end }
}

function labelOf(above: string[], isNumbered: boolean) {
  const label = above.findLast((line) => line.trim())?.trim() ?? ''
  const words = normalLabel(label)
  return { label, looksLikeSteps: STEPS.test(words) || (isNumbered && !NOT_STEPS.test(words)) }
}

/** The text, with `note` in place of each list. */
export function withoutLists(text: string, lists: AuthorList[], note: string): string {
  const lines = text.split('\n')
  for (const { start, end } of lists.toReversed()) lines.splice(start, end - start, note)
  return lines.join('\n')
}
