import { distance } from 'fastest-levenshtein'
import { z } from 'zod'
import { readJson } from './json-file.ts'

const MOST_STEPS = 1000

const text = z.string('write it as text').trim().min(1, 'it is empty')
const texts = <T extends z.ZodType>(item: T) => z.array(item, 'write a list, such as ["…"]').default([])

export const glob = text.regex(/^[^`\n\r]*$/, 'a glob holds no backtick or line break')

/** Keys may be in any letter case. Unknown ones are notes, unless they look like a slip, such as `verfy`. */
function fields<T extends z.ZodRawShape>(shape: T) {
  const known = Object.keys(shape)
  return z.preprocess((value, context) => {
    if (typeof value !== 'object' || !value || Array.isArray(value)) return value
    const entries = Object.entries(value).map(([written, field]) => {
      const key = written.trim().toLowerCase()
      const near = known.includes(key) ? undefined : known.find((name) => distance(name, key) <= 2)
      if (near) context.addIssue({ code: 'custom', path: [written], message: `unknown key; did you mean ${near}?` })
      return [key, field ?? undefined]
    })
    return Object.fromEntries(entries)
  }, z.object(shape))
}

const step = fields({
  number: z.int('write a whole number').optional(),
  description: text,
  expected_outcome: z.string('write it as text').default(''),
})

const partialPlan = fields({
  task: text,
  initial_steps: z.array(step, 'write a list of steps').min(1, 'give at least one step'),
  total_steps: z.int('write a whole number').max(MOST_STEPS, `the most is ${MOST_STEPS}`),
  verify: texts(text),
  scope: texts(glob),
  /** How a person would go on after the given steps. Only the report of `run-all` reads it. */
  reference_plan: texts(text),
}).superRefine(({ initial_steps: steps, total_steps: total }, context) => {
  if (total < steps.length) {
    const message = `it is ${total}, but ${steps.length} steps are given`
    context.addIssue({ code: 'custom', path: ['total_steps'], message })
  }
  steps.forEach(({ number }, at) => {
    if (number === undefined || number === at + 1) return
    const message = `it is ${number}, but this is step ${at + 1}; number the steps from 1, in order`
    context.addIssue({ code: 'custom', path: ['initial_steps', at, 'number'], message })
  })
})

export type PartialPlan = z.output<typeof partialPlan>

export const readPartialPlan = (file: string): PartialPlan => readJson(file, partialPlan)

/** How many steps the model is told to add at the least: two, if the plan has four or more and has room for them. */
export const fewestProposed = ({ total_steps, initial_steps }: PartialPlan): number =>
  total_steps >= 4 && total_steps - initial_steps.length >= 2 ? 2 : 0
