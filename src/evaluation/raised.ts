// What a judgement puts before people, at any thresholds.
import { assumedPoints, type Judgement, pendingPoints, type RatedPoint, recommendationOf } from '../triage/index.ts'

export interface Thresholds {
  minRisk: number
  assumeFrom: number
}

/** The points that would be asked, and those that would be stated as assumptions, by their place in the judgement. */
export function pointsRaised(judgement: Judgement, thresholds: Thresholds): { asked: number[]; assumed: number[] } {
  function tierOf(point: RatedPoint): RatedPoint['tier'] {
    if (point.risk >= thresholds.minRisk) return 'ask'
    return point.risk >= thresholds.assumeFrom && recommendationOf(point) !== null ? 'assume' : 'drop'
  }
  const points = judgement.points.map((point) => ({ ...point, tier: tierOf(point) }))
  const judged = { judgement: { ...judgement, points }, questions: [], waived: [], settings: { questions: thresholds } }
  const placesOf = (chosen: RatedPoint[]) => chosen.map((point) => points.indexOf(point))
  return { asked: placesOf(pendingPoints(judged)), assumed: placesOf(assumedPoints(judged)) }
}

/** The text of a `blocked` comment, which is posted in place of all questions and assumptions. Null if there is none. */
export const blockingText = ({ obstacle, hold }: Judgement): string | null =>
  obstacle ?? (hold && [hold.text, ...(hold.reason === 'too-large' ? hold.items : [])].join('\n'))
