import { z } from 'zod'

const filled = z.string().refine((text) => text.trim(), 'must not be blank')
// A model that is not held to the schema tends to leave out what is empty, or to write null for it.
const orNull = <Type extends z.ZodType>(type: Type) => type.nullable().default(null)
const orEmpty = <Type extends z.ZodType>(type: Type) => z.preprocess((value) => value ?? [], z.array(type))

const ReportedAnswer = z.object({
  question: z.int(),
  status: z.enum(['answered', 'open', 'withdrawn']),
  evidence: orNull(z.string()),
  decision: orNull(z.string()),
  option: orNull(z.int()),
})

const RaisedPoint = z.object({
  quote: orNull(z.string()),
  addressee: z.string(),
  today: orNull(z.string()),
  question: filled,
  options: z.array(filled),
  recommended: orNull(z.int()),
  // A fraction such as 0.6 must not pass for a low risk.
  risk: z.int().min(0).max(100),
  independent: z.boolean(),
})

const ProposedHold = z.object({
  reason: z.enum(['done', 'duplicate', 'postponed', 'too-large']),
  text: filled,
  issue: orNull(z.string()),
  evidence: orNull(z.string()),
  parts: orEmpty(z.string()),
})

/** The model's reply to the triage prompt. Fields are written in this order, so what informs a choice comes first. */
export const Reply = z
  .object({
    look: orEmpty(z.string()),
    answers: z.array(ReportedAnswer),
    response: orNull(z.object({ to: z.string(), text: z.string() })),
    recalled: orEmpty(z.string()),
    hold: orNull(ProposedHold),
    feasible: z.boolean(),
    obstacle: orNull(z.string()),
    keepPending: z.preprocess((value) => value ?? false, z.boolean()),
    questions: z.array(RaisedPoint),
    change: orNull(z.string()),
    goal: z.string().nullable(),
    acceptance: orEmpty(z.string()),
    files: orEmpty(z.string()),
    agent: orNull(z.string()),
    translations: orEmpty(z.object({ id: z.string(), question: z.string(), text: z.string() })),
    keywords: orEmpty(z.string()),
  })
  .refine(({ look, feasible, obstacle }) => look.length > 0 || feasible || obstacle?.trim(), {
    path: ['obstacle'],
    error: 'must say what is missing when feasible is false',
  })

export type Reply = z.infer<typeof Reply>
export type ReportedAnswer = z.infer<typeof ReportedAnswer>
export type RaisedPoint = z.infer<typeof RaisedPoint>
export type ProposedHold = z.infer<typeof ProposedHold>

/** Whether the model has asked for more code and judged nothing. Its empty fields then do not mean "nothing is unclear". */
export const onlyLooks = ({ look, goal, questions, feasible, hold }: Reply): boolean =>
  look.length > 0 && !goal?.trim() && questions.length === 0 && feasible && !hold
