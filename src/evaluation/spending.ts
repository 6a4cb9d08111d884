import { Fault } from '../lib/errors.ts'
import type { Meter } from '../model/cost.ts'

/** Keeps one run within `limitUsd`, by reserving each call's worst case before it is made. */
export function capSpending(limitUsd: number) {
  let spent = 0
  const running = new Map<Promise<void>, number>()
  const reserved = () => [...running.values()].reduce((sum, usd) => sum + usd, 0)

  const meter: Meter = async (worstCaseUsd) => {
    // Calls cost far less than their worst case, so one that ends usually makes room.
    while (spent + reserved() + worstCaseUsd > limitUsd) {
      if (running.size === 0) {
        const remedy = 'Raise it, or run again to go on from the cache.'
        throw new Fault('budget', `The call could take this run past budget.dailyUsd ($${limitUsd}). ${remedy}`)
      }
      await Promise.race(running.keys())
    }
    let end: () => void
    const ended = new Promise<void>((resolve) => {
      end = resolve
    })
    running.set(ended, worstCaseUsd)
    return ({ usd }) => {
      spent += usd
      running.delete(ended)
      end()
    }
  }
  return { meter, spent: () => spent }
}
