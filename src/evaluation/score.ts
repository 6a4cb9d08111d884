import type { Judgement } from '../triage/index.ts'
import type { Case } from './cases.ts'
import type { Grade } from './grader.ts'
import type { Grades } from './grades.ts'
import type { Outcome, Usage } from './outcome.ts'
import { blockingText, pointsRaised, type Thresholds } from './raised.ts'
import { aucOf, balancedAccuracyOf, type Estimate, shareOf } from './statistics.ts'

const MIN_RISKS = [5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90]
const ASSUME_FROMS = [4, 6, 8, 10, 12, 15]
/** A hold questions the issue at any threshold, so it outscores every risk. */
const SCORE_OF_HOLD = 101

interface Judged extends Usage {
  row: Case
  judgement: Judgement
  grade: Grade | undefined
}

export type Result = ReturnType<typeof resultOf>
export type Score = ReturnType<typeof score>

/** Whether the open decision or fact reaches people, and how. Null for a case with no grade. */
function coverageOf({ judgement, grade }: Judged, raised: ReturnType<typeof pointsRaised>) {
  if (!grade) return null
  if (blockingText(judgement) !== null) return grade.blockingText ? 'asked' : 'missed'
  if (grade.points.some((place) => raised.asked.includes(place))) return 'asked'
  return grade.points.some((place) => raised.assumed.includes(place)) ? 'assumed' : 'missed'
}

function resultOf(judged: Judged, thresholds: Thresholds) {
  const { row, judgement, rounds, usd } = judged
  const raised = pointsRaised(judgement, thresholds)
  const [riskiest] = judgement.points.toSorted((a, b) => b.risk - a.risk)
  return {
    id: row.id,
    label: row.label,
    kind: row.kind,
    pair: row.pair,
    expectedFeasible: row.feasible,
    feasible: judgement.obstacle === null,
    /** The highest risk, or 0 with no point. */
    risk: riskiest?.risk ?? 0,
    question: riskiest?.question ?? null,
    hold: judgement.hold?.reason ?? null,
    questioned: judgement.hold !== null || raised.asked.length > 0,
    assumptions: blockingText(judgement) === null ? raised.assumed.length : 0,
    coverage: coverageOf(judged, raised),
    rounds,
    usd,
    looks: judgement.code?.looks ?? [],
    points: judgement.points.map(({ question, today, options, recommended, risk }, place) => {
      return { question, today, options, recommended, risk, covers: judged.grade?.points.includes(place) }
    }),
  }
}

/** A case that tests feasibility says nothing about clarity. */
export const labelled = (results: Result[], label: Case['label']) =>
  results.filter((result) => result.expectedFeasible === undefined && result.label === label)

function ratesOf(results: Result[]) {
  const questioned = (label: Case['label']) => shareOf(labelled(results, label).map((result) => result.questioned))
  const [recall, falseAlarms] = [questioned('vague'), questioned('clear')]
  const coverages = results.flatMap(({ coverage }) => coverage ?? [])
  return {
    recall,
    falseAlarms,
    balancedAccuracy: balancedAccuracyOf(recall, falseAlarms),
    askedAbout: shareOf(coverages.map((coverage) => coverage === 'asked')),
    askedOrAssumed: shareOf(coverages.map((coverage) => coverage !== 'missed')),
  }
}

/** For each vague case with a clear twin, whether only the vague one was questioned. */
function pairsToldApart(results: Result[]): boolean[] {
  const twins = new Map(labelled(results, 'clear').map((result) => [result.pair, result]))
  return labelled(results, 'vague').flatMap((vague) => {
    const clear = vague.pair !== undefined && twins.get(vague.pair)
    return clear ? [vague.questioned && !clear.questioned] : []
  })
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0)
const mean = (values: number[]) => (values.length > 0 ? sum(values) / values.length : null)
const ascending = (values: number[]) => [...new Set(values)].sort((a, b) => a - b)

const mapValues = <Key extends string, From, To>(record: Record<Key, From>, change: (value: From) => To) =>
  Object.fromEntries(Object.entries<From>(record).map(([key, value]) => [key, change(value)])) as Record<Key, To>

const valuesOf = <Key extends string>(estimates: Record<Key, Estimate | null>) =>
  mapValues(estimates, (estimate) => estimate?.value ?? null)

const figuresOf = (results: Result[]) => ({
  ...valuesOf(ratesOf(results)),
  assumptionsPerCase: mean(results.map(({ assumptions }) => assumptions)),
})

function byKind(results: Result[]) {
  const kinds = [...new Set(results.flatMap(({ kind }) => kind ?? []))].sort()
  return kinds.map((kind) => {
    const some = results.filter((result) => result.kind === kind)
    const count = (holds: (result: Result) => boolean) => some.filter(holds).length
    return {
      kind,
      cases: some.length,
      questioned: count(({ questioned }) => questioned),
      held: count(({ hold }) => hold !== null),
      graded: count(({ coverage }) => coverage !== null),
      askedAbout: count(({ coverage }) => coverage === 'asked'),
      askedOrAssumed: count(({ coverage }) => coverage === 'asked' || coverage === 'assumed'),
    }
  })
}

function countsOf(values: (string | number)[]): Record<string, number> {
  const counts: Record<string, number> = {}
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1
  return counts
}

function sortOut(cases: Case[], outcomes: Outcome[], grades: Grades | undefined) {
  const judged: Judged[] = []
  const unscored: { id: string; reason: string }[] = []
  for (const [index, outcome] of outcomes.entries()) {
    const row = cases[index] as Case
    if ('failure' in outcome) unscored.push({ id: row.id, reason: outcome.failure })
    else judged.push({ ...outcome, row, grade: grades?.graded.get(row.id) })
  }
  return { judged, unscored }
}

/** `outcomes` are in the order of `cases`. A figure that has no cases to go by is null. */
export function score(cases: Case[], outcomes: Outcome[], { minRisk, assumeFrom }: Thresholds, grades?: Grades) {
  const { judged, unscored } = sortOut(cases, outcomes, grades)
  const resultsAt = (other: Partial<Thresholds>) =>
    judged.map((one) => resultOf(one, { minRisk, assumeFrom, ...other }))
  const results = resultsAt({})
  const scores = (label: Case['label']) =>
    labelled(results, label).map(({ hold, risk }) => (hold ? SCORE_OF_HOLD : risk))
  const forFeasibility = results.filter(({ expectedFeasible }) => expectedFeasible !== undefined)
  const estimates = {
    ...ratesOf(results),
    auc: aucOf(scores('vague'), scores('clear')),
    pairAccuracy: shareOf(pairsToldApart(results)),
    feasibilityAccuracy: shareOf(forFeasibility.map((result) => result.feasible === result.expectedFeasible)),
  }
  return {
    cases: cases.length,
    scored: {
      vague: scores('vague').length,
      clear: scores('clear').length,
      feasibility: forFeasibility.length,
      withCode: judged.filter(({ judgement }) => judgement.code).length,
      graded: grades?.graded.size ?? 0,
    },
    minRisk,
    assumeFrom,
    ...valuesOf(estimates),
    intervals: mapValues(estimates, (estimate) => estimate && ([estimate.low, estimate.high] as const)),
    assumptionsPerCase: figuresOf(results).assumptionsPerCase,
    holds: countsOf(results.flatMap(({ hold }) => hold ?? [])),
    curve: ascending([...MIN_RISKS, minRisk]).map((value) => ({
      minRisk: value,
      ...figuresOf(resultsAt({ minRisk: value })),
    })),
    assumptionCurve: ascending([...ASSUME_FROMS, assumeFrom]).map((value) => {
      const { askedOrAssumed, assumptionsPerCase } = figuresOf(resultsAt({ assumeFrom: value }))
      return { assumeFrom: value, askedOrAssumed, assumptionsPerCase }
    }),
    kinds: byKind(results),
    rounds: {
      mean: mean(judged.map(({ rounds }) => rounds)),
      cases: countsOf(judged.map(({ rounds }) => rounds)),
      repairs: sum(judged.map(({ repairs }) => repairs)),
    },
    cost: {
      usd: sum(outcomes.map(({ usd }) => usd ?? 0)),
      perCase: mean(judged.flatMap(({ usd }) => usd ?? [])),
      unpriced: outcomes.filter(({ usd }) => usd === null).length,
    },
    unscored,
    ungraded: grades?.ungraded.map(({ id, reason }) => ({ id, reason })) ?? [],
    results,
  }
}
