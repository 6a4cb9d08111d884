import type { Charge } from '../model/cost.ts'
import type { Status } from '../triage/index.ts'
import type { Look } from './look.ts'

/** One log line and one record per run. A look that found nothing to do is only counted. */
export async function logRun(look: Look, outcome: Status): Promise<void> {
  const { context, job, record, before, charges, notes, startedAt } = look
  const total = (part: (charge: Charge) => number | undefined) =>
    charges.reduce((sum, charge) => sum + (part(charge) ?? 0), 0)
  const figures = {
    cause: job.cause,
    outcome,
    ms: Date.now() - startedAt,
    calls: charges.length,
    inputTokens: total(({ tokens }) => tokens?.input),
    cachedTokens: total(({ tokens }) => tokens?.cached),
    outputTokens: total(({ tokens }) => tokens?.output),
    usd: total(({ usd }) => usd),
  }
  const faulted = record.failure !== null && record.failure.attempts !== before.failure?.attempts
  const eventful = faulted || charges.length > 0 || notes.writes.length > 0 || record.status !== before.status
  const level = faulted ? 'warn' : eventful ? 'info' : 'debug'
  // Any other reason may quote the issue.
  context.log[level]({ issue: record.key, ...figures, ...(faulted && { fault: record.reason }) }, 'run')
  context.metrics.countRun(outcome, figures.ms)
  if (!eventful || !record.known) return
  await context.store.runs.add({ ...figures, issueId: record.id, at: startedAt, reason: record.reason, notes })
}
