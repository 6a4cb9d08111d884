import { sql } from 'kysely'
import { searchTerms } from './search-terms.ts'
import type { Database } from './tables.ts'
import { inProject, weighTerms } from './term-weights.ts'

const MOST_TERMS = 150
/** One word in common is mostly chance. */
const LEAST_SHARED_TERMS = 2

interface Filed {
  issueId: string
  issueKey: string
  project: string
  created: number
}

export type SubjectStore = ReturnType<typeof subjectStore>

/** What each open issue is about, in the model's keywords, so that a duplicate in other words or another language finds it. */
export const subjectStore = (db: Database) => ({
  /** With no words, the issue is no longer found. */
  async replace(issue: Filed, words: string[]): Promise<void> {
    const terms = searchTerms(words.join('\n')).slice(0, MOST_TERMS)
    const stored = await db
      .selectFrom('subjectTerm')
      .select(['term', 'issueKey'])
      .where('issueId', '=', issue.issueId)
      .execute()
    const isRight = ({ term, issueKey }: (typeof stored)[number]) => issueKey === issue.issueKey && terms.includes(term)
    if (stored.length === terms.length && stored.every(isRight)) return
    await db.deleteFrom('subjectTerm').where('issueId', '=', issue.issueId).execute()
    if (terms.length === 0) return
    await db
      .insertInto('subjectTerm')
      .values(terms.map((term) => ({ ...issue, term })))
      .onConflict((conflict) => conflict.doNothing())
      .execute()
  },

  /** The keys of the older issues that share the most, and the rarest, words with the query. The best comes first. */
  async search(wanted: { query: string; project: string; createdBefore: number; limit: number }): Promise<string[]> {
    const weights = await weighTerms(db, 'subjectTerm', wanted.query, wanted.project)
    if (!weights) return []
    const { rows } = await sql<{ issueKey: string }>`
      with weights (term, weight) as (values ${weights})
      select "issueKey" from weights cross join "subjectTerm" t
      where t.term = weights.term ${inProject(wanted.project)} and created < ${wanted.createdBefore}
      group by "issueKey" having count(*) >= ${LEAST_SHARED_TERMS}
      order by sum(weight) desc, min(created) limit ${wanted.limit}`.execute(db)
    return rows.map(({ issueKey }) => issueKey)
  },
})
