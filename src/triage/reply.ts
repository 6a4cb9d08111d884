import { z } from 'zod'

const filled = z.string().refine((text) => text.trim(), 'must not be blank')
/** A model that is not held to the schema tends to leave nulls out. */
const orNull = <Type extends z.ZodType>(type: Type) => type.nullable().default(null)

/** The model's reply to the triage prompt. Fields are written in this order, so what informs a choice comes first. */
export const Reply = z
  .object({
    answers: z.array(
      z.object({
        question: z.int(),
        status: z.enum(['answered', 'open', 'withdrawn']),
        evidence: orNull(z.string()),
        decision: orNull(z.string()),
        option: orNull(z.int()),
      }),
    ),
    goal: z.string(),
    acceptance: z.array(z.string()),
    feasible: z.boolean(),
    obstacle: orNull(z.string()),
    questions: z.array(
      z.object({
        quote: orNull(z.string()),
        addressee: z.string(),
        question: filled,
        options: z.array(filled),
        recommended: orNull(z.int()),
        // A fraction such as 0.6 must not pass for a low risk.
        risk: z.int().min(0).max(100),
        independent: z.boolean(),
      }),
    ),
    agent: orNull(z.string()),
  })
  .refine(({ feasible, obstacle }) => feasible || obstacle?.trim(), {
    path: ['obstacle'],
    error: 'must say what is missing when feasible is false',
  })
  .refine(({ feasible, goal, questions }) => !feasible || goal.trim() || questions.length > 0, {
    path: ['goal'],
    error: 'must not be blank',
  })

export type Reply = z.infer<typeof Reply>
