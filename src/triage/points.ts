import type { Conversation } from './conversation.ts'
import type { Point, Question, RatedPoint } from './records.ts'
import { samePoint } from './same-point.ts'
import type { Settings } from './team.ts'

const MOST_ASSUMPTIONS = 3
/** A point with no recorded tier was judged when this was the default, and nothing below it was asked or assumed. */
const UNRECORDED_MIN_RISK = 25

type Judged = Pick<Conversation, 'judgement' | 'questions' | 'waived'> & {
  settings: { questions: Pick<Settings['questions'], 'minRisk'> }
}

export const recommendationOf = ({ options, recommended }: Pick<Point, 'options' | 'recommended'>): string | null =>
  (recommended && options[recommended - 1]) || null

/** What the work will take for granted in place of an answer. For a moot question, that is what people said instead. */
export const assumptionOf = (question: Question): string | null =>
  question.state === 'moot' ? question.decision?.text || null : recommendationOf(question)

/** The last judgement's points of one tier that no question covers, each once, the riskiest first. */
function newPoints({ judgement, questions, waived, settings }: Judged, tier: 'ask' | 'assume'): RatedPoint[] {
  const tierOf = (point: RatedPoint) =>
    point.tier ?? (point.risk >= Math.max(settings.questions.minRisk, UNRECORDED_MIN_RISK) ? 'ask' : 'drop')
  // Someone who is waiting for a question to be put another way comes before any new point.
  const rank = ({ replaces, risk }: RatedPoint) => (replaces === null ? risk : Number.MAX_SAFE_INTEGER)
  const points = (judgement?.points ?? []).filter((point) => tierOf(point) === tier).sort((a, b) => rank(b) - rank(a))
  const standing = questions.filter(({ state }) => state !== 'replaced' && (state !== 'moot' || tier === 'assume'))
  return points.filter((point, at) => {
    const others = [...standing.filter(({ number }) => number !== point.replaces), ...waived, ...points.slice(0, at)]
    const isNeedless = point.replaces !== null && !standing.some(({ number }) => number === point.replaces)
    return !isNeedless && !others.some((other) => samePoint(other, point))
  })
}

/** The points that are worth a question, and have not been posted yet. */
export const pendingPoints = (conversation: Judged): RatedPoint[] => newPoints(conversation, 'ask')

/** The points that are too slight for a question, and that the `ready` comment states as assumptions. */
export const assumedPoints = (conversation: Judged): RatedPoint[] =>
  newPoints(conversation, 'assume').slice(0, MOST_ASSUMPTIONS)

/** A point without what a rated point or a question adds to it. */
export function pointOf({ quote, question, options, recommended, addressee, today, sources }: Point): Point {
  return { quote, question, options, recommended, addressee, today, sources }
}
