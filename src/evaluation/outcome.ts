import { z } from 'zod'

/** The part of the model's judgement that is scored. */
export const verdictSchema = z.object({
  feasible: z.boolean(),
  questions: z.array(z.object({ question: z.string(), risk: z.number() })),
})

export type Verdict = z.output<typeof verdictSchema>

/** What came of one case: a verdict, or why there is none. `usd` is null when the provider did not say. */
export type Outcome = { usd: number | null } & ({ verdict: Verdict } | { failure: string })
