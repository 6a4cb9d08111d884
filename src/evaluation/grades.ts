import type { RecordedReplies } from './batch.ts'
import type { Case } from './cases.ts'
import { type Grade, type GraderReply, type Grading, gradingOf, isGradable, NOTHING_COVERS } from './grader.ts'
import type { Outcome } from './outcome.ts'

export interface Grades {
  /** By the case's id. */
  graded: Map<string, Grade>
  ungraded: { id: string; reason: string; grading: Grading }[]
}

/** Matches the grader's replies with the cases that were judged and can be graded. */
export function collectGrades(cases: Case[], outcomes: Outcome[], replies: RecordedReplies<GraderReply>): Grades {
  const grades: Grades = { graded: new Map(), ungraded: [] }
  for (const [index, row] of cases.entries()) {
    const outcome = outcomes[index] as Outcome
    if (!isGradable(row) || 'failure' in outcome) continue
    const grading = gradingOf(row, outcome.judgement)
    if (!grading) {
      grades.graded.set(row.id, NOTHING_COVERS)
      continue
    }
    const recorded = replies.get(grading.id) ?? { failure: "The file has no grade for this judgement's points." }
    const grade = 'reply' in recorded ? grading.gradeOf(recorded.reply) : undefined
    const reason = 'failure' in recorded ? recorded.failure : 'The grader named a point that it was not shown.'
    if (grade) grades.graded.set(row.id, grade)
    else grades.ungraded.push({ id: row.id, reason, grading })
  }
  return grades
}
