import pMap from 'p-map'
import type { JudgingModel } from '../judge/index.ts'
import { Fault } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import type { Answered, Model } from '../model/client.ts'
import type { Meter } from '../model/cost.ts'
import type { Prompt } from '../model/prompt.ts'
import type { Cache } from './cache.ts'
import type { Case } from './cases.ts'
import type { JudgeCase } from './judge-case.ts'
import { addCosts, type Outcome, type Usage } from './outcome.ts'

/** When the API fails this many cases in a row, it would fail the rest too. */
const FAILURES_TO_STOP = 5

interface LiveTools {
  judgeCase: JudgeCase
  model: Model
  cache: Cache
  meter: Meter
  concurrency: number
  onDone: () => void
}

/** An outage or a refusal, unlike a bad reply or an issue that is too long. */
const isApiFailure = (fault: Fault) => fault.blame === 'model' && (fault.transient || fault.status !== undefined)

/** Judges each case, and calls the model for the requests that the cache lacks. The outcomes keep the cases' order. */
export function judgeLive(cases: Case[], tools: LiveTools): Promise<Outcome[]> {
  const { judgeCase, model, cache, meter, concurrency, onDone } = tools
  let failuresInARow = 0

  async function call<Reply>(prompt: Prompt<Reply>, onCost: (usd: number | null) => void): Promise<Answered<Reply>> {
    if (failuresInARow >= FAILURES_TO_STOP) {
      throw new Fault('model', `Not tried, since the API failed ${FAILURES_TO_STOP} cases in a row.`)
    }
    const counting: Meter = async (worstCaseUsd) => {
      const settle = await meter(worstCaseUsd)
      return (charge) => {
        onCost(charge.usd > 0 && !charge.tokens ? null : charge.usd)
        return settle(charge)
      }
    }
    try {
      const answered = await withRetries(() => model.ask(prompt, { meter: counting }))
      failuresInARow = 0
      return answered
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      if (isApiFailure(fault)) failuresInARow += 1
      // It has been retried. As a transient fault it would start the whole case again.
      throw new Fault(fault.blame, fault.message)
    }
  }

  async function outcomeOf(row: Case): Promise<Outcome> {
    const usage: Usage = { usd: 0, rounds: 0, repairs: 0 }
    // A reply is saved only when the judge has gone on from it, so that a rerun asks again for one that was unusable.
    let saveLastReply: (() => void) | undefined

    async function askAndRemember<Reply>(prompt: Prompt<Reply>, key: object): Promise<Answered<Reply>> {
      let usd: number | null = 0
      const answered = await call(prompt, (cost) => {
        usd = addCosts(usd, cost)
        usage.usd = addCosts(usage.usd, cost)
      })
      saveLastReply = () => cache.set(key, { answered, usd })
      return answered
    }

    const ask: JudgingModel['ask'] = async (prompt) => {
      saveLastReply?.()
      saveLastReply = undefined
      // The judge may send one request twice, and then wants a fresh reply.
      const key = { round: usage.rounds, request: model.request(prompt) }
      const cached = cache.get(key, prompt.schema)
      if (cached) usage.usd = addCosts(usage.usd, cached.usd)
      const answered = cached?.answered ?? (await askAndRemember(prompt, key))
      usage.rounds += 1
      if (answered.firstText !== undefined) usage.repairs += 1
      return answered
    }

    const result = await judgeCase(row, { ask, fits: model.fits })
    if ('judgement' in result) saveLastReply?.()
    onDone()
    return { ...usage, ...result }
  }

  return pMap(cases, outcomeOf, { concurrency })
}
