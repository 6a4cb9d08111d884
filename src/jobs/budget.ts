import ms from 'ms'
import type { Config } from '../config/schema.ts'
import type { Clock } from '../lib/clock.ts'
import { Fault } from '../lib/errors.ts'
import type { Charge, Meter } from '../model/cost.ts'
import type { Store } from '../store/store.ts'

const DAY_MS = ms('1d')
const BULK_SHARE = 0.5

/** No failure: the bulk issue waits in silence. */
export class BulkBudgetSpent extends Error {}

export interface Payer {
  issueId: string
  isBulk: boolean
  /** Who wrote or edited the latest comment. If the issue's calls run out, that is the likely cause. */
  latestAuthor: string | null
  onCharge: (charge: Charge) => void
}

export type Budget = ReturnType<typeof createBudget>

/** Holds model calls to the daily budget, to bulk's share of it, and to the cap per issue. */
export function createBudget(config: Config, ledger: Store['ledger'], clock: Clock) {
  const { dailyUsd, callsPerIssue } = config.budget
  const callsInFlight = new Set<Promise<void>>()

  /** Calls in flight have reserved their worst case, and most of that comes back when they end. */
  async function reserve({ issueId, isBulk }: Payer, usd: number) {
    for (;;) {
      const running = [...callsInFlight]
      const call = { issueId, model: config.model.name, usd, at: clock.now() }
      const settle = await ledger.reserve(call, dailyUsd, isBulk ? dailyUsd * BULK_SHARE : undefined)
      if (settle || (running.length === 0 && callsInFlight.size === 0)) return settle
      await Promise.race([...running, ...callsInFlight])
    }
  }

  function meterFor(payer: Payer): Meter {
    return async (usd) => {
      const today = clock.now() - (clock.now() % DAY_MS)
      const untilTomorrow = { retryAfterMs: today + DAY_MS - clock.now() }
      if ((await ledger.callsSince(payer.issueId, today)) >= callsPerIssue) {
        throw new Fault('issue', callsUsedUp(callsPerIssue, payer.latestAuthor), untilTomorrow)
      }
      const settle = await reserve(payer, usd)
      if (!settle && payer.isBulk) throw new BulkBudgetSpent()
      if (!settle) {
        const text = `Another call could pass today's budget of $${dailyUsd}. Triage resumes at midnight UTC, or raise budget.dailyUsd.`
        throw new Fault('budget', text, untilTomorrow)
      }

      let end = () => {}
      const running = new Promise<void>((resolve) => {
        end = resolve
      })
      callsInFlight.add(running)
      return async (charge) => {
        payer.onCharge(charge)
        await settle(charge).finally(() => {
          callsInFlight.delete(running)
          end()
        })
      }
    }
  }

  return { meterFor }
}

function callsUsedUp(cap: number, latestAuthor: string | null): string {
  const remedy = 'It resumes at midnight UTC, or raise budget.callsPerIssue.'
  const suspect = latestAuthor && `The latest change is by ${latestAuthor}. If that is a bot, add it to ignoreAuthors.`
  return [`It has had its ${cap} model calls for today.`, remedy, suspect].filter(Boolean).join(' ')
}
