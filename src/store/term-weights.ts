import { sql } from 'kysely'
import { searchTerms } from './search-terms.ts'
import type { Database } from './tables.ts'

/** A long issue is searched by its opening, and of those words only the rarest are scored. */
const MOST_QUERY_TERMS = 200
const MOST_SCORED_TERMS = 24
/** A word in more rows than this says little about any of them, and counting further would be slow. */
const MOST_PER_TERM = 400

export const inProject = (project: string | undefined) =>
  project === undefined ? sql`` : sql`and project = ${project}`

/**
 * The rarest of the query's words that occur in the table, as SQL rows of a term and a weight that grows with its
 * rarity. Nothing if none occurs.
 */
export async function weighTerms(
  db: Database,
  table: 'decisionTerm' | 'subjectTerm',
  query: string,
  project: string | undefined,
) {
  const terms = searchTerms(query).slice(0, MOST_QUERY_TERMS)
  if (terms.length === 0) return undefined
  const wanted = sql.join(terms.map((term) => sql`(cast(${term} as text))`))
  const { rows } = await sql<{ term: string; count: number }>`
    with wanted (term) as (values ${wanted})
    select term, (
      select count(*) from (
        select 1 from ${sql.table(table)} t where t.term = wanted.term ${inProject(project)} limit ${MOST_PER_TERM}
      ) found
    ) as count from wanted`.execute(db)
  const counted = rows.map(({ term, count }) => ({ term, count: Number(count) })).filter(({ count }) => count > 0)
  if (counted.length === 0) return undefined
  const rarest = counted.sort((a, b) => a.count - b.count).slice(0, MOST_SCORED_TERMS)
  const telling = rarest.filter(({ count }) => count < MOST_PER_TERM)
  const weighed = (telling.length > 0 ? telling : rarest.slice(0, 1)).map(
    ({ term, count }) => sql`(cast(${term} as text), cast(${Math.log(1 + MOST_PER_TERM / count)} as real))`,
  )
  return sql.join(weighed)
}
