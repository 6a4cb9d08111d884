import type { Case } from './cases.ts'
import type { Outcome } from './outcome.ts'
import { aucOf, balancedAccuracyOf, type Estimate, shareOf } from './statistics.ts'

const THRESHOLDS = [5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90]

export interface Result {
  id: string
  label: Case['label']
  pair: string | undefined
  expectedFeasible: boolean | undefined
  feasible: boolean
  /** The highest risk, or 0 when nothing was asked. */
  risk: number
  question: string | null
}

export type Score = ReturnType<typeof score>

export const isQuestioned = ({ question, risk }: Result, minRisk: number) => question !== null && risk >= minRisk

/** A case that tests feasibility says nothing about clarity. */
export const labelled = (results: Result[], label: Case['label']) =>
  results.filter((result) => result.expectedFeasible === undefined && result.label === label)

function ratesAt(results: Result[], minRisk: number) {
  const questioned = (label: Case['label']) => labelled(results, label).map((result) => isQuestioned(result, minRisk))
  const [recall, falseAlarms] = [shareOf(questioned('vague')), shareOf(questioned('clear'))]
  return { recall, falseAlarms, balancedAccuracy: balancedAccuracyOf(recall, falseAlarms) }
}

/** For each vague case with a clear twin, whether only the vague one was questioned. */
function pairsToldApart(results: Result[], minRisk: number): boolean[] {
  const twins = new Map(labelled(results, 'clear').map((result) => [result.pair, result]))
  return labelled(results, 'vague').flatMap((vague) => {
    const clear = vague.pair !== undefined && twins.get(vague.pair)
    return clear ? [isQuestioned(vague, minRisk) && !isQuestioned(clear, minRisk)] : []
  })
}

const mapValues = <Key extends string, From, To>(record: Record<Key, From>, change: (value: From) => To) =>
  Object.fromEntries(Object.entries<From>(record).map(([key, value]) => [key, change(value)])) as Record<Key, To>

const valuesOf = <Key extends string>(estimates: Record<Key, Estimate | null>) =>
  mapValues(estimates, (estimate) => estimate?.value ?? null)

function sortOut(cases: Case[], outcomes: Outcome[]) {
  const results: Result[] = []
  const unscored: { id: string; reason: string }[] = []
  for (const [index, outcome] of outcomes.entries()) {
    const { id, label, pair, feasible: expectedFeasible } = cases[index] as Case
    if ('failure' in outcome) {
      unscored.push({ id, reason: outcome.failure })
      continue
    }
    const { feasible, questions } = outcome.verdict
    const { risk = 0, question = null } = questions.toSorted((a, b) => b.risk - a.risk)[0] ?? {}
    results.push({ id, label, pair, expectedFeasible, feasible, risk, question })
  }
  return { results, unscored }
}

/** `outcomes` are in the order of `cases`. A figure that has no cases to go by is null. */
export function score(cases: Case[], outcomes: Outcome[], minRisk: number) {
  const { results, unscored } = sortOut(cases, outcomes)
  const risks = (label: Case['label']) => labelled(results, label).map(({ risk }) => risk)
  const forFeasibility = results.filter(({ expectedFeasible }) => expectedFeasible !== undefined)
  const estimates = {
    ...ratesAt(results, minRisk),
    auc: aucOf(risks('vague'), risks('clear')),
    pairAccuracy: shareOf(pairsToldApart(results, minRisk)),
    feasibilityAccuracy: shareOf(forFeasibility.map((result) => result.feasible === result.expectedFeasible)),
  }
  return {
    cases: cases.length,
    scored: { vague: risks('vague').length, clear: risks('clear').length, feasibility: forFeasibility.length },
    minRisk,
    ...valuesOf(estimates),
    intervals: mapValues(estimates, (estimate) => estimate && ([estimate.low, estimate.high] as const)),
    curve: [...new Set([...THRESHOLDS, minRisk])]
      .sort((a, b) => a - b)
      .map((threshold) => ({ minRisk: threshold, ...valuesOf(ratesAt(results, threshold)) })),
    cost: {
      usd: outcomes.reduce((sum, { usd }) => sum + (usd ?? 0), 0),
      unpriced: outcomes.filter(({ usd }) => usd === null).length,
    },
    unscored,
    results,
  }
}
