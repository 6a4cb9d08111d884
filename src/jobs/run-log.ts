import type { Charge } from '../model/cost.ts'
import type { IssueRecord } from '../store/issues.ts'
import type { Job } from '../store/queue.ts'
import type { RunNotes } from '../store/runs.ts'
import type { Status } from '../triage/index.ts'
import type { ServiceParts } from './parts.ts'

interface EndedJob {
  job: Job
  startedAt: number
  before: IssueRecord
  after: IssueRecord
  outcome: { status: Status; reason: string }
  charges: Charge[]
  writes: string[]
}

function notesOf({ after, charges, writes }: EndedJob): RunNotes {
  const judgement = charges.length > 0 && !after.failure ? after.memory.judgement : null
  return {
    writes,
    unread: judgement?.unread ?? [],
    leftOut: judgement ? after.leftOut + after.linksLeftOut : 0,
    belowThreshold: (judgement?.points ?? [])
      .filter(({ tier }) => tier !== 'ask')
      .map(({ question, risk }) => ({ question, risk })),
  }
}

/** One log line and one record per run. A job that found nothing to do is only counted. */
export async function logRun({ log, metrics, store, clock, youtrack }: ServiceParts, ended: EndedJob): Promise<void> {
  const { job, startedAt, before, after, outcome, charges, writes } = ended
  const total = (part: (charge: Charge) => number | undefined) =>
    charges.reduce((sum, charge) => sum + (part(charge) ?? 0), 0)
  const figures = {
    cause: job.cause,
    outcome: outcome.status,
    ms: clock.now() - startedAt,
    calls: charges.length,
    inputTokens: total(({ tokens }) => tokens?.input),
    cachedTokens: total(({ tokens }) => tokens?.cached),
    outputTokens: total(({ tokens }) => tokens?.output),
    usd: total(({ usd }) => usd),
  }
  const hasFault = after.failure !== null && after.failure.attempts !== before.failure?.attempts
  const isEventful = hasFault || charges.length > 0 || writes.length > 0 || after.status !== before.status
  const level = hasFault ? 'warn' : isEventful ? 'info' : 'debug'
  // Any other reason may quote the issue.
  log[level]({ issue: after.key, ...figures, ...(hasFault && { fault: outcome.reason }) }, 'run')
  metrics.countRun(outcome.status, figures.ms)
  if (!isEventful || !after.known) return
  await store.runs.add({
    ...figures,
    issueId: after.id,
    at: startedAt,
    reason: youtrack.redact(outcome.reason),
    notes: notesOf(ended),
  })
}
