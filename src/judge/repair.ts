import { z } from 'zod'
import { Fault } from '../lib/errors.ts'
import type { Answered } from '../model/client.ts'
import type { Reply } from '../triage/index.ts'

/** As much as can be told from a reply that broke the schema. */
const Gist = z.object({
  feasible: z.unknown().optional(),
  questions: z.array(z.object({ risk: z.unknown().optional() })).catch([]),
})

/** A repair must not be a way around a question, or around an obstacle. */
export function afterRepair({ reply, beforeRepair, malformed }: Answered<Reply>, minRisk: number): Reply {
  const isSlight = (risk: unknown) => Number.isInteger(risk) && Number(risk) < minRisk
  const gist = Gist.safeParse(malformed).data
  const hadDoubts = gist && (gist.feasible === false || gist.questions.some(({ risk }) => !isSlight(risk)))
  if (hadDoubts && reply.feasible && reply.questions.length === 0) {
    const remedy = 'If it lasts, use a model that supports structured output.'
    throw new Fault('model', `The model dropped its doubts while mending a malformed reply. ${remedy}`)
  }
  if (!beforeRepair) return reply
  const toAsk = ({ questions }: Reply) => questions.filter(({ risk }) => !isSlight(risk)).length
  return {
    ...reply,
    ...(toAsk(reply) < toAsk(beforeRepair) && { questions: beforeRepair.questions }),
    ...(!beforeRepair.feasible && reply.feasible && { feasible: false, obstacle: beforeRepair.obstacle }),
  }
}
