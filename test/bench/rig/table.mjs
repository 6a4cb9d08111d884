const NUMBER = new Intl.NumberFormat('en', {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: 'morePrecision',
})

export const shown = (value) => (typeof value === 'number' ? NUMBER.format(value) : (value ?? ''))

/** A Markdown table of `rows`, which are objects with the same keys. A column with nothing in it is left out. */
export function markdownTable(rows) {
  const columns = Object.keys(rows[0]).filter((column) => rows.some((row) => shown(row[column]) !== ''))
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((column) => shown(row[column])))]
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

/** Goals. Each is given a row, `{ value, baseline }`, and says whether it is met. */
export const atMost = (limit) => ({ text: `≤ ${shown(limit)}`, met: ({ value }) => value <= limit })
export const atLeast = (limit) => ({ text: `≥ ${shown(limit)}`, met: ({ value }) => value >= limit })
export const gainOf = (factor) => ({
  text: `gain ≥ ${factor}`,
  met: ({ value, baseline }) => baseline / value >= factor,
})

export const verdictOn = (row) => row.goal && `${row.goal.text}: ${row.goal.met(row) ? 'met' : '**missed**'}`
