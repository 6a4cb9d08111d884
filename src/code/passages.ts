import type { Weights } from './query.ts'
import type { Candidate } from './selection.ts'
import type { CodeFile } from './snapshot.ts'
import type { Passage, SourceText } from './source-text.ts'
import { definitionTerm, termsOf } from './terms.ts'

export interface Match extends Candidate {
  score: number
  definedAt: number | undefined
}

interface RankedFile {
  file: CodeFile
  text: SourceText
  /** The score of each of its passages is multiplied by this. */
  weight: number
  mentionedLines: number[]
}

// The three parameters of BM25.
const USUAL_PASSAGE_TERMS = 100
const SATURATION = 1.2
const LENGTH_EFFECT = 0.5

const NAME_REPEATS = 3
const OUTER_DEFINITION_SHARE = 0.3
const MENTIONED_LINE_FACTOR = 1.5
const LEAST_SCORE = 0.01
/** Each further passage of a file counts for less, since the best file is often not the right one. */
const DISCOUNT_PER_PASSAGE = 0.1

const byScore = (a: Match, b: Match) => b.score - a.score

/** The passages that match at all, the best first. */
export function rankPassages(files: RankedFile[], weights: Weights): Match[] {
  const matches = files.flatMap(({ file, text, weight, mentionedLines }) => {
    const scored = text.passages.map((passage) => {
      const { first, last, definedAt } = passage
      const isMentioned = mentionedLines.some((line) => first <= line && line <= last)
      const score = scorePassage(passage, weights) * (isMentioned ? MENTIONED_LINE_FACTOR : 1)
      // A file that matches by its path alone still shows its start.
      const least = first === 1 || isMentioned ? LEAST_SCORE : 0
      return { file, text, first, last, definedAt, score: weight * Math.max(score, least) }
    })
    return scored
      .filter(({ score }) => score > 0)
      .sort(byScore)
      .map((match, rank) => ({ ...match, score: match.score / (1 + DISCOUNT_PER_PASSAGE * rank) }))
  })
  return matches.sort(byScore)
}

/** BM25, with more for the names of the definitions that the passage stands in. */
function scorePassage({ terms, names }: Passage, weights: Weights): number {
  const counts = new Map<string, number>()
  const count = (term: string, times: number) => weights.has(term) && counts.set(term, (counts.get(term) ?? 0) + times)
  for (const term of terms) count(term, 1)
  for (const term of new Set(termsOf(names.join(' ')))) count(term, NAME_REPEATS)

  const damping = SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * terms.length) / USUAL_PASSAGE_TERMS)
  let score = 0
  for (const [term, times] of counts) score += ((weights.get(term) ?? 0) * times) / (times + damping)
  for (const [at, name] of names.entries()) {
    score += (weights.get(definitionTerm(name)) ?? 0) * (at === names.length - 1 ? 1 : OUTER_DEFINITION_SHARE)
  }
  return score
}

/** A line's score, for choosing among the lines of one file. */
export function scoreLine(line: string, weights: Weights): number {
  const terms = new Set(termsOf(line))
  return [...terms].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0) / Math.sqrt(terms.size + 4)
}

/** The line of a match that matches best, with its neighbours. */
export function shortened(match: Match, weights: Weights): Candidate {
  const scores = match.text.lines.slice(match.first - 1, match.last).map((line) => scoreLine(line, weights))
  const line = match.first + scores.indexOf(Math.max(...scores))
  return { ...match, first: Math.max(match.first, line - 2), last: Math.min(match.last, line + 2) }
}

/** A later part of a long function is led by the line that names the function. */
export function withHeading(match: Match): Candidate[] {
  const { definedAt, first } = match
  return definedAt && definedAt < first ? [{ ...match, first: definedAt, last: definedAt }, match] : [match]
}
