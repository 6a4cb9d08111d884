// Times the search for earlier decisions, on both stores.
import { openDecisions, readPairs } from './rig/decisions.mjs'
import { otherDecisions } from './rig/other-decisions.mjs'
import { seeded } from './rig/random.mjs'
import { loadPostgres } from './rig/support.mjs'
import { atMost } from './rig/table.mjs'
import { inTurn, median, percentile, times } from './rig/timing.mjs'

const DECISIONS = 10_000
const LIMIT = 8

const issues = readPairs()
  .flatMap(({ applies, seems }) => [applies, seems])
  .map(({ title, description }) => `${title}\n${description}`)
const QUERIES = {
  'a short issue': issues,
  'a long issue': times(20, (at) => issues.slice(at, at + 20).join('\n')),
}

/** Each decision gains ten of the issues' words, as often as they use them, so that a query's words all have matches. */
async function fill(decisions) {
  const random = seeded('memory search')
  const words = issues.join(' ').split(/\s+/)
  const others = otherDecisions()
  await inTurn(DECISIONS, (at) => {
    const { summary, question, chosen, keywords } = others[at % others.length]
    const text = [chosen, ...times(10, () => random.pick(words))].join(' ')
    const origin = { number: 1, issueKey: `DEMO-${at + 1}`, project: 'DEMO', decidedBy: 'ann', decidedAt: at }
    return decisions.replace(`2-${at}`, [{ ...origin, summary, question, text, keywords }])
  })
}

async function measureStore(name, databaseUrl) {
  const { decisions, close } = await openDecisions(databaseUrl)
  await fill(decisions)
  const rows = []
  for (const [kind, queries] of Object.entries(QUERIES)) {
    const durations = await inTurn(2 * queries.length, async (at) => {
      const started = performance.now()
      const found = await decisions.search({ query: queries[at % queries.length], project: 'DEMO', limit: LIMIT })
      if (found.length !== LIMIT) throw new Error(`A search found ${found.length} decisions.`)
      return performance.now() - started
    })
    const work = `Search 10,000 decisions for ${kind}, ${name}`
    rows.push({ work, figure: 'median, ms', value: median(durations), goal: atMost(20) })
    rows.push({ work, figure: '95th percentile, ms', value: percentile(durations, 0.95) })
  }
  await close()
  return rows
}

export async function measure() {
  const embedded = await measureStore('embedded')
  const { hasPostgres, startPostgres } = await loadPostgres()
  if (!hasPostgres) return embedded
  const postgres = await startPostgres()
  try {
    return [...embedded, ...(await measureStore('PostgreSQL', postgres.url))]
  } finally {
    await postgres.close()
  }
}
