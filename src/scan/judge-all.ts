import pLimit from 'p-limit'
import pMap from 'p-map'
import { type PreviewTools, preview } from '../app/preview.ts'
import { readIssue, type TrackerAccess } from '../app/read-issue.ts'
import type { JudgingModel } from '../judge/index.ts'
import { Fault, messageOf, UsageError } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import type { Meter } from '../model/cost.ts'
import type { IssueHead } from '../triage/index.ts'
import type { Cache } from './cache.ts'
import { whySkipped } from './find.ts'
import { failedRow, judgedRow, type Row, skippedRow } from './row.ts'

/** While one issue is at the model, the next is being read, so that the model never waits for the tracker. */
const ISSUES_PER_CALL_SLOT = 2
/** When a server fails this many issues in a row, it would fail the rest too. */
const FAILURES_TO_STOP = 5

export const PAST_THE_CAP = 'Judging it could take this scan past --max-usd.'

interface ScanOptions {
  cache: Cache
  meter: Meter
  concurrency: number
  onRow: (row: Row) => void
}

/** An outage or a refused key, unlike an unusable reply or an issue that is too long or hidden. */
const isServerFailure = (error: unknown) => error instanceof Fault && (error.transient || error.status === 401)

/** One row for each hit, in their order. An issue that fails holds up no other. */
export function judgeAll(
  tools: PreviewTools & TrackerAccess,
  hits: IssueHead[],
  { cache, meter, concurrency, onRow }: ScanOptions,
): Promise<Row[]> {
  const limitCalls = pLimit(concurrency)
  let failuresInARow = 0

  function skip(hit: IssueHead, reason: string): Row {
    cache.forget(hit.id)
    return skippedRow(hit, reason)
  }

  async function judgeOne(hit: IssueHead): Promise<Row> {
    const issue = await withRetries(() => readIssue(tools, hit.id))
    if (!issue) return skip(hit, 'It was deleted or hidden during the scan.')
    // It may have been restricted or resolved since the search.
    const reason = whySkipped(issue, tools.settings)
    if (reason) return skip(issue, reason)

    const answers = cache.forIssue(issue.id)
    const model: JudgingModel = {
      fits: tools.model.fits,
      ask: (prompt, options) => answers.answer(prompt, () => limitCalls(() => tools.model.ask(prompt, options))),
    }
    const row = judgedRow(await preview({ ...tools, model }, issue, { meter }))
    answers.save()
    return row
  }

  async function rowOf(hit: IssueHead): Promise<Row> {
    const reason = whySkipped(hit, tools.settings)
    if (reason) return skip(hit, reason)
    if (failuresInARow >= FAILURES_TO_STOP) {
      return failedRow(hit, `Not tried, since ${FAILURES_TO_STOP} issues in a row had failed.`)
    }
    try {
      const row = await judgeOne(hit)
      failuresInARow = 0
      return row
    } catch (error) {
      if (error instanceof UsageError) throw error
      if (isServerFailure(error)) failuresInARow += 1
      const isCapReached = error instanceof Fault && error.blame === 'budget'
      return failedRow(hit, isCapReached ? PAST_THE_CAP : messageOf(error))
    }
  }

  async function reportedRowOf(hit: IssueHead): Promise<Row> {
    const row = await rowOf(hit)
    onRow(row)
    return row
  }
  return pMap(hits, reportedRowOf, { concurrency: ISSUES_PER_CALL_SLOT * concurrency })
}
