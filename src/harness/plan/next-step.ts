import { z } from 'zod'
import type { Model } from '../../model/client.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import { ask } from './ask.ts'
import { decisionLines } from './decisions.ts'
import type { ExecutionLog } from './execution-log.ts'
import type { Plan } from './folder.ts'
import { stepOf } from './new-plan.ts'
import { fewestProposed } from './partial.ts'
import type { Step } from './plan-file.ts'
import { shorten } from './text.ts'

const RESULT_LENGTH = 2000

const nextStepReply = z.object({ done: z.boolean(), description: z.string(), expected_outcome: z.string() })

const stepsOf = ({ tasks }: Plan) => tasks.filter(({ number }) => number > 0)

/** Whether the model may still add a step. */
export const mayGrow = (plan: Plan): boolean => stepsOf(plan).length < (plan.partial?.total_steps ?? 0)

/** The next step of a partial plan, or nothing if the model says that the task is done. */
export async function proposeStep(
  model: Model,
  plan: Plan,
  log: ExecutionLog,
  checks: string,
): Promise<Step | undefined> {
  const steps = stepsOf(plan).map(({ number, title }) => ({
    number,
    title,
    detail: plan.steps.get(number)?.detail,
    result: shorten(log.steps.find((step) => step.number === number)?.result ?? '', RESULT_LENGTH),
  }))
  const { partial } = plan
  const fewestSteps = partial ? partial.initial_steps.length + fewestProposed(partial) : 0
  const values = {
    rules: plan.rules,
    decisions: decisionLines(plan.decisions),
    steps,
    checks,
    total: partial?.total_steps,
    given: partial?.initial_steps.length,
    mustPropose: steps.length < fewestSteps,
    isLast: steps.length + 1 === partial?.total_steps,
    next: steps.length + 1,
  }
  const reply = await ask(model, {
    name: 'next_step',
    system: renderPrompt('next-step'),
    content: [renderPrompt('next-step-state', values)],
    schema: nextStepReply,
    faults: ({ done, description }) =>
      done || description.trim() ? [] : ['"description" is empty, but "done" is false.'],
  })
  return reply.done || !reply.description.trim() ? undefined : stepOf(reply.description, reply.expected_outcome)
}
