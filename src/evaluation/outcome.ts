import type { Judgement } from '../triage/index.ts'

/** What the replies for one case took. */
export interface Usage {
  /** Null when the provider did not say. */
  usd: number | null
  /** One for the first reply, and one more after each `look`. */
  rounds: number
  /** Replies with faults, which get a repair call. In a Batch file they get none, and are only counted. */
  repairs: number
}

/** What came of one case: a judgement, or why there is none. */
export type Outcome = Usage & ({ judgement: Judgement } | { failure: string })

export const addCosts = (one: number | null, other: number | null): number | null =>
  one === null || other === null ? null : one + other
