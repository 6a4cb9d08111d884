// What each call is booked at.
import type { Price } from '../config/known-models.ts'
import type { Fault } from '../lib/errors.ts'
import { TimedOut, Unreachable } from './api-faults.ts'
import { reportedCostIn } from './completion.ts'
import { costAt, NO_TOKENS, type Tokens, worstCaseOf } from './cost.ts'
import { isOutage } from './outage.ts'
import type { Provider } from './providers.ts'

/** Failures that follow each other within this time are one spell of trouble. */
const SPELL_MS = 600_000

/** The most tokens that a call can use. */
export interface CallSize {
  input: number
  output: number
}

export function createBilling(provider: Provider, price: Price) {
  let lastFailureAt = Number.NEGATIVE_INFINITY
  const worstCase = ({ input, output }: CallSize) => worstCaseOf(input, output, price, provider)
  const inputOnly = ({ input }: CallSize) => costAt({ ...NO_TOKENS, input }, price, provider)

  return {
    worstCase,

    ofUsage(tokens: Tokens, reply: unknown): number {
      const counted = costAt(tokens, price, provider)
      const reported = provider.reportsCost ? reportedCostIn(reply) : undefined
      return Math.max(counted, reported ?? counted)
    },

    /**
     * A failed call reports no usage, so this is an estimate. A lone failure may have struck a call that ran. When
     * failures go on, the server is down and bills nothing, and booking each would spend the day's budget on them.
     */
    ofFailure(fault: Fault, size: CallSize, isDown: boolean): number {
      if (fault instanceof Unreachable || !isOutage(fault)) return 0
      // A model that is merely slow does bill what we gave up on, so a time-out is never free.
      if (fault instanceof TimedOut) return isDown ? inputOnly(size) : worstCase(size)
      const isLone = performance.now() - lastFailureAt > SPELL_MS
      lastFailureAt = performance.now()
      if (!isLone) return 0
      const mayHaveRun = fault.status === undefined || fault.status === 408 || fault.status === 504
      return mayHaveRun ? worstCase(size) : inputOnly(size)
    },
  }
}
