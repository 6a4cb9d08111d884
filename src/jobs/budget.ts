import ms from 'ms'
import { Fault } from '../lib/errors.ts'
import type { Charge, Meter } from '../model/cost.ts'
import type { Context } from './context.ts'

const DAY_MS = ms('1d')

/** Holds one issue's calls to the daily budget and the cap per issue, and notes each charge in `charges`. */
export function meterFor({ config, store, metrics }: Context, issueId: string, charges: Charge[]): Meter {
  const { dailyUsd, callsPerIssue } = config.budget
  return async (usd) => {
    const today = Date.now() - (Date.now() % DAY_MS)
    if ((await store.ledger.callsSince(issueId, today)) >= callsPerIssue) {
      const text = `It has had its ${callsPerIssue} model calls for today. It resumes at midnight UTC, or raise budget.callsPerIssue.`
      throw new Fault('issue', text, { retryAfterMs: today + DAY_MS - Date.now() })
    }
    const settle = await store.ledger.reserve({ issueId, model: config.model.name, usd }, dailyUsd)
    if (!settle) {
      const text = `Another call could pass today's budget of $${dailyUsd}. Triage resumes at midnight UTC, or raise budget.dailyUsd.`
      throw new Fault('budget', text)
    }
    return (charge) => {
      charges.push(charge)
      metrics.countCall(charge)
      return settle(charge)
    }
  }
}
