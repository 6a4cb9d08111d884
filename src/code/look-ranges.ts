// Which lines of one file answer a look, the most useful first.
import { estimateTokens } from './budget.ts'
import type { PathItem } from './look-item.ts'
import type { LineRange, SourceText } from './source-text.ts'

/** Lines are added in steps of this size, so that items and files can take turns. */
const STEP_LINES = 8
const MOST_LINES_AROUND = 80
const TOKENS_PER_OUTLINE_ENTRY = 40
const OUTLINE_SHARE = 0.35

/** The lines that an item asks for by their numbers or by a definition's name, if it does. */
export function namedRanges({ firstLine, lastLine, name }: PathItem, text: SourceText): LineRange[] | undefined {
  const end = text.lines.length
  const clamp = (line: number) => Math.max(1, Math.min(line, end))
  if (firstLine !== undefined && lastLine !== undefined && firstLine < lastLine) {
    return inSteps({ first: clamp(firstLine), last: clamp(lastLine) })
  }
  const line = firstLine ?? text.definitions.find((definition) => definition.name === name?.split('.').at(-1))?.line
  return line === undefined ? undefined : around(clamp(line), end)
}

/** No line takes less than a token, so a file with more lines than that needs no counting. */
export const fitsIn = ({ lines }: SourceText, tokens: number): boolean =>
  lines.length <= tokens && estimateTokens(lines.join('\n')) <= tokens

/** For a file that does not fit: an outline and the passages that match the issue, and then the file from its start. */
export function summaryRanges(text: SourceText, matching: LineRange[], tokens: number): LineRange[] {
  const whole = inSteps({ first: 1, last: text.lines.length })
  const outline = text.definitions
    .toSorted((a, b) => a.indent - b.indent)
    .slice(0, Math.max(1, (tokens * OUTLINE_SHARE) / TOKENS_PER_OUTLINE_ENTRY))
    .map(({ line }) => ({ first: line, last: line }))
  return [...outline, ...matching.flatMap(inSteps), ...whole]
}

/** From a line outwards. */
function around(line: number, end: number): LineRange[] {
  const after = inSteps({ first: line, last: Math.min(end, line + MOST_LINES_AROUND) })
  const before = Array.from({ length: MOST_LINES_AROUND / STEP_LINES }, (_, step) => line - 1 - step * STEP_LINES)
    .filter((last) => last >= 1)
    .map((last) => ({ first: Math.max(1, last - STEP_LINES + 1), last }))
  return inTurns([after, before])
}

export function inSteps({ first, last }: LineRange): LineRange[] {
  return Array.from({ length: Math.ceil((last - first + 1) / STEP_LINES) }, (_, step) => ({
    first: first + step * STEP_LINES,
    last: Math.min(last, first + (step + 1) * STEP_LINES - 1),
  }))
}

/** The first of each list, then the second of each, and so on. */
export function inTurns<T>(lists: T[][]): T[] {
  const longest = Math.max(0, ...lists.map(({ length }) => length))
  return Array.from({ length: longest }, (_, at) => lists.flatMap((list) => list.slice(at, at + 1))).flat()
}
