// A second model says which of a judgement's points bear on what the case really left open.
import { z } from 'zod'
import type { Prompt } from '../model/prompt.ts'
import { renderPrompt } from '../model/prompt-file.ts'
import { hashOf, type Judgement } from '../triage/index.ts'
import type { Case } from './cases.ts'
import { blockingText } from './raised.ts'

export const GraderReply = z.object({ reasoning: z.string(), covering: z.array(z.int()) })
export type GraderReply = z.infer<typeof GraderReply>

/** What covers a case's open decision or fact: points, by their place in the judgement, or a blocking comment. */
export interface Grade {
  points: number[]
  blockingText: boolean
}

export interface Grading {
  /** It holds a hash of what the grader sees, so that a grade of other points is never taken for this one. */
  id: string
  prompt: Prompt<GraderReply>
  /** Undefined if the reply names a point that was not shown. */
  gradeOf(reply: GraderReply): Grade | undefined
}

export const NOTHING_COVERS: Grade = { points: [], blockingText: false }

/** Whether the row says what a judgement should have raised. A clear case has nothing to raise, whatever its fact. */
export const isGradable = ({ label, feasible, open, fact }: Case): boolean =>
  label === 'vague' && feasible === undefined && Boolean(open?.[0] ?? fact)

/** A model's text cannot close its tag. */
const asData = (value: unknown) => String(value).replace(/<(?=\/?(?:decision|fact|point)\b)/gi, '&lt;')

/** The grader's task for a gradable case. Undefined if the judgement raised nothing, so that there is nothing to grade. */
export function gradingOf(row: Case, judgement: Judgement): Grading | undefined {
  const blocking = blockingText(judgement)
  const candidates = [
    ...judgement.points.map(({ today, question, options }, place) => ({ place, today, text: question, options })),
    ...(blocking === null ? [] : [{ place: null, today: null, text: blocking, options: [] }]),
  ]
  if (candidates.length === 0) return undefined
  // The judge lists the riskiest point first, and the order must not tell the grader so.
  const shown = candidates.toSorted((a, b) => (hashOf(a.text) < hashOf(b.text) ? -1 : 1))
  const points = shown.map((point, at) => ({ ...point, number: at + 1 }))
  const open = row.open?.[0]
  const content = renderPrompt('grader-case', { open, fact: open ? undefined : row.fact, points }, asData)

  return {
    id: `${row.id}:grade-${hashOf(content).slice(0, 8)}`,
    prompt: { name: 'grade', system: renderPrompt('grader'), content: [content], schema: GraderReply },
    gradeOf({ covering }) {
      const places = covering.map((number) => shown[number - 1]?.place)
      if (places.includes(undefined)) return undefined
      return { points: places.filter((place) => typeof place === 'number'), blockingText: places.includes(null) }
    },
  }
}
