import pMap from 'p-map'
import { Fault } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import type { Meter } from '../model/cost.ts'
import type { Cache } from './cache.ts'
import type { Job } from './job.ts'
import type { Outcome } from './outcome.ts'

/** When the API fails this many cases in a row, it would fail the rest too. */
const FAILURES_TO_STOP = 5

interface LiveOptions {
  cache: Cache
  meter: Meter
  concurrency: number
  onDone: () => void
}

/** An outage or a refusal, unlike a bad reply or an issue that is too long. */
const isApiFailure = (fault: Fault) => fault.blame === 'model' && (fault.transient || fault.status !== undefined)

/** Asks the model about each job that the cache lacks. The outcomes are in the order of the jobs. */
export function judgeLive(jobs: Job[], { cache, meter, concurrency, onDone }: LiveOptions): Promise<Outcome[]> {
  let failuresInARow = 0

  async function ask({ request, judge }: Job): Promise<Outcome> {
    let usd: number | null = 0
    const counting: Meter = async (worstCaseUsd) => {
      const settle = await meter(worstCaseUsd)
      return (charge) => {
        usd = usd === null || (charge.usd > 0 && !charge.tokens) ? null : usd + charge.usd
        return settle(charge)
      }
    }
    try {
      const verdict = await withRetries(() => judge(counting))
      failuresInARow = 0
      cache.set(request, { verdict, usd })
      return { verdict, usd }
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      if (isApiFailure(fault)) failuresInARow += 1
      return { failure: fault.message, usd }
    }
  }

  async function outcomeOf(job: Job): Promise<Outcome> {
    const skipped = { failure: `Not tried, since the API failed ${FAILURES_TO_STOP} cases in a row.`, usd: 0 }
    const outcome = cache.get(job.request) ?? (failuresInARow < FAILURES_TO_STOP ? await ask(job) : skipped)
    onDone()
    return outcome
  }

  return pMap(jobs, outcomeOf, { concurrency })
}
