// A bulk edit can send thousands of old issues at once. Those that cannot be served now end their jobs and wait in the
// issue table, so that the queue and the model stay free for people who are waiting for the bot.
import ms from 'ms'
import pLimit from 'p-limit'
import type { Config } from '../config/schema.ts'
import type { Clock } from '../lib/clock.ts'
import type { Store } from '../store/store.ts'
import { wake } from './wake.ts'

/** How long a refusal by the budget is taken to hold for the other bulk issues too. */
const ASSUME_SPENT_MS = ms('30s')

export type Bulk = ReturnType<typeof createBulk>

export function createBulk(config: Config, store: Store, clock: Clock) {
  const { perPerson } = config.questions
  let freeTurns = Math.ceil(config.concurrency / 2)
  let refusedAt: number | undefined
  const isBudgetSpent = () => refusedAt !== undefined && Math.abs(clock.now() - refusedAt) < ASSUME_SPENT_MS

  return {
    /** Takes one of bulk's places at the model. Otherwise it says what the issue must wait for. */
    takeTurn(): { release: () => void } | 'turn' | 'budget' {
      if (isBudgetSpent()) return 'budget'
      if (freeTurns === 0) return 'turn'
      freeTurns--
      return { release: () => void freeTurns++ }
    },

    async noteBudgetSpent(): Promise<void> {
      refusedAt = clock.now()
      await store.bulk.makeAllWaitForBudget()
    },

    /** Counting a person's questions and adding one must not be interleaved with another job's. */
    oneAtATime: pLimit(1),

    async findFullPerson(logins: string[]): Promise<string | undefined> {
      for (const login of logins) if ((await store.bulk.countOpenQuestions(login)) >= perPerson) return login
      return undefined
    },

    async wakeForFreeTurns(): Promise<void> {
      if (freeTurns > 0 && !isBudgetSpent()) await wake(store, await store.bulk.waitingForModel(freeTurns))
    },

    async wakeForFreePeople(): Promise<void> {
      for (const login of await store.bulk.awaitedPeople()) {
        const room = perPerson - (await store.bulk.countOpenQuestions(login))
        if (room > 0) await wake(store, await store.bulk.waitingForPerson(login, room))
      }
    },
  }
}
