const Z_95 = 1.959964
const HALVINGS = 40

/** A figure from 0 to 1, with its 95% confidence interval. */
export interface Estimate {
  value: number
  low: number
  high: number
}

/** The true values that `value` is within sampling error of. Unlike value ± error, it has a width at 0 and at 1. */
function scoreInterval(value: number, varianceAt: (truth: number) => number): Estimate {
  function boundTowards(edge: number): number {
    let [inside, outside] = [value, edge]
    for (let step = 0; step < HALVINGS; step++) {
      const middle = (inside + outside) / 2
      if ((middle - value) ** 2 <= Z_95 ** 2 * varianceAt(middle)) inside = middle
      else outside = middle
    }
    return inside
  }
  return { value, low: boundTowards(0), high: boundTowards(1) }
}

/** The share of `true`, with Wilson's interval. */
export function shareOf(outcomes: boolean[]): Estimate | null {
  const total = outcomes.length
  if (total === 0) return null
  return scoreInterval(outcomes.filter(Boolean).length / total, (truth) => (truth * (1 - truth)) / total)
}

/** The mean of recall and 1 − false alarms. On each side, their distances to the bound add as squares. */
export function balancedAccuracyOf(recall: Estimate | null, alarms: Estimate | null): Estimate | null {
  if (!recall || !alarms) return null
  const value = (recall.value + 1 - alarms.value) / 2
  return {
    value,
    low: value - Math.hypot(recall.value - recall.low, alarms.high - alarms.value) / 2,
    high: value + Math.hypot(recall.high - recall.value, alarms.value - alarms.low) / 2,
  }
}

/** The chance that a positive outscores a negative, a tie counting half, with Hanley and McNeil's variance. */
export function aucOf(positives: number[], negatives: number[]): Estimate | null {
  const pairs = positives.length * negatives.length
  if (pairs === 0) return null
  let wins = 0
  for (const positive of positives) {
    for (const negative of negatives) wins += (Math.sign(positive - negative) + 1) / 2
  }
  return scoreInterval(wins / pairs, (area) => {
    const amongPositives = ((positives.length - 1) * (1 - area)) / (2 - area)
    const amongNegatives = ((negatives.length - 1) * area) / (1 + area)
    return (area * (1 - area) * (1 + amongPositives + amongNegatives)) / pairs
  })
}
