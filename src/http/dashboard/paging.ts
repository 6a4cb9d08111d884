import { z } from 'zod'
import type { Listing, Position, Range } from '../../store/reports/paging.ts'
import { number } from './format.ts'
import { type LinkQuery, link } from './links.ts'
import type { Source } from './source.ts'

export const PAGE_SIZE = 50
const CURSOR_HINT = 'must come from a Next or Previous link'

export type PageStart = Omit<Range, 'limit'>

const cursorOf = ({ rank, tie }: Position) => `${rank}_${tie}`

/** A row's position, as a link holds it. */
export const Cursor = z
  .string(CURSOR_HINT)
  .regex(/^\d{1,16}(\.\d+)?_./, CURSOR_HINT)
  .transform((cursor): Position => ({ rank: Number.parseFloat(cursor), tie: cursor.slice(cursor.indexOf('_') + 1) }))

/** `query` leads to the list's first page. A list that fits one page has no pager. */
export function pagerView(source: Source, { rows, skipped, total }: Listing<unknown>, query: LinkQuery) {
  if (rows.length === total) return null
  const [first, last] = [rows.at(0), rows.at(-1)]
  if (!first || !last) return { shown: 'The rows of this page have left the list.', first: link(source, query) }
  const end = skipped + rows.length
  return {
    shown: `${number(skipped + 1)}–${number(end)} of ${number(total)}`,
    previous: skipped > 0 && link(source, { ...query, before: cursorOf(first) }),
    next: end < total && link(source, { ...query, after: cursorOf(last) }),
  }
}
