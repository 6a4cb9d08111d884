export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0)

export function median(values: number[]): number | null {
  const sorted = Float64Array.from(values).sort()
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]]
  return low === undefined || high === undefined ? null : (low + high) / 2
}

/** Node 20 has no Map.groupBy. */
export function valuesBy<Row, Key>(rows: Row[], keyOf: (row: Row) => Key, pick: (row: Row) => number) {
  const groups = new Map<Key, number[]>()
  for (const row of rows) {
    const group = groups.get(keyOf(row))
    if (group) group.push(pick(row))
    else groups.set(keyOf(row), [pick(row)])
  }
  return (key: Key): number[] => groups.get(key) ?? []
}
