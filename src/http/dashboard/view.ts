// What the pages share: links, paging, and the rows of lists.
import type { Config } from '../../config/schema.ts'
import type { IssueStore } from '../../store/issues.ts'
import type { Reports } from '../../store/reports.ts'
import { afterWeekdayTime } from '../../triage/index.ts'
import { duration, number } from './format.ts'

const PAGE_SIZE = 50

export interface Source {
  config: Config
  reports: Reports
  issues: IssueStore
  now: number
}

export interface Page {
  template: 'overview' | 'list' | 'issue' | 'missing'
  title: string
  view: object
}

type Query = Record<string, string | number | undefined>

/** All pages share one path, so links work behind any prefix, with or without its last slash. */
export function link(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined)
  return `?${new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]))}`
}

/** A page past the end shows the last one, since lists shrink while they are read. */
export function paged(total: number, wanted: number, query: Query) {
  const last = Math.max(1, Math.ceil(total / PAGE_SIZE))
  const page = Math.min(wanted, last)
  const offset = (page - 1) * PAGE_SIZE
  const pager = last > 1 && {
    shown: `${number(offset + 1)}–${number(Math.min(offset + PAGE_SIZE, total))} of ${number(total)}`,
    previous: page > 1 && link({ ...query, page: page - 1 }),
    next: page < last && link({ ...query, page: page + 1 }),
  }
  return { range: { offset, limit: PAGE_SIZE }, pager }
}

export const issueLinks = ({ config }: Source, key: string) => ({
  key,
  href: link({ issue: key }),
  youtrack: `${config.youtrack.url}/issue/${encodeURIComponent(key)}`,
})

/** Overdue is when the bot would send its reminder. */
export function waitSince({ config, now }: Source, since: number) {
  const { remindAfter } = config.timing
  return { age: duration(now - since), overdue: remindAfter !== null && afterWeekdayTime(since, remindAfter) <= now }
}

/** An issue with no reporter may leave a question with no addressee. */
export const nameOf = (addressee: string): string => addressee || 'anyone'

type RowOf<Name extends 'openQuestions' | 'issues'> = Awaited<ReturnType<Reports[Name]>>[number]

export const questionRow = (source: Source, { key, summary, text, askedAt }: RowOf<'openQuestions'>) => ({
  ...issueLinks(source, key),
  ...waitSince(source, askedAt),
  summary,
  text,
})

export const issueRow = (source: Source, { key, summary, status, reason, since }: RowOf<'issues'>) => ({
  ...issueLinks(source, key),
  age: duration(source.now - since),
  summary,
  status,
  text: reason,
})
