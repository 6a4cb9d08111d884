// The rows of lists, as templates/row.mustache draws them.
import { adviceFor } from './advice.ts'
import { duration } from './format.ts'
import { issueLinks } from './links.ts'
import type { RowOf, Source } from './source.ts'

/** An issue with no reporter may leave a question with no addressee. */
export const nameOf = (addressee: string): string => addressee || 'anyone'

/** A lasting fault keeps the bot from reading the issue, which keeps the status that it had. */
export const isUnchecked = ({ alert, status }: { alert: string | null; status: string }): boolean =>
  alert !== null && status !== 'failed'

export const questionRow = (source: Source, row: RowOf<'openQuestions'>) => ({
  ...issueLinks(source, row.key),
  summary: row.summary,
  text: row.text,
  age: duration(source.now - row.askedAt),
  isOverdue: row.remindAt !== null && row.remindAt <= source.now,
  isEscalated: Boolean(row.escalated),
})

export const issueRow = (source: Source, row: RowOf<'issues'>) => ({
  ...issueLinks(source, row.key),
  summary: row.known ? row.summary : '(not yet read from YouTrack)',
  text: row.reason,
  age: duration(source.now - row.since),
  status: row.status,
  advice: adviceFor(row),
  isUnchecked: isUnchecked(row),
})
