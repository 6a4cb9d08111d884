import { z } from 'zod'
import { isUndecided, type Question } from '../triage/index.ts'

/** A question on an issue, as the tools show it. */
export const ShownQuestion = z.object({
  number: z.number(),
  question: z.string(),
  options: z.array(z.string()),
  askedOf: z.string(),
  state: z.enum(['open', 'answered', 'withdrawn']),
  answer: z.string().nullable(),
  answeredBy: z.string().nullable(),
})

export function showQuestion(asked: Question): z.output<typeof ShownQuestion> {
  const { number, question, options, addressee } = asked
  const decision = asked.state === 'decided' ? asked.decision : null
  const closedAs = decision ? 'answered' : 'withdrawn'
  return {
    number,
    question,
    options,
    askedOf: addressee,
    state: isUndecided(asked) ? 'open' : closedAs,
    answer: decision?.text ?? null,
    answeredBy: decision?.by ?? null,
  }
}
