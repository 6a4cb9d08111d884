import { sql } from 'kysely'
import { searchTerms } from './search-terms.ts'
import type { Database } from './tables.ts'
import { inProject, weighTerms } from './term-weights.ts'

const MOST_TERMS = 150
/** One word in common is mostly chance. */
const LEAST_SHARED_TERMS = 2
/** Duplicates tend to share more than half of their keywords, and issues about one feature less. */
const SAME_SUBJECT_SHARE = 0.5

interface Filed {
  issueId: string
  issueKey: string
  project: string
  created: number
}

interface Among {
  project: string
  createdBefore: number
  limit: number
}

const termsOf = (keywords: string[]) => searchTerms(keywords.join('\n')).slice(0, MOST_TERMS)

export type SubjectStore = ReturnType<typeof subjectStore>

/** What each open issue is about, in the model's keywords, so that a duplicate in other words or another language finds it. */
export const subjectStore = (db: Database) => ({
  /** With no keywords, the issue is no longer found. */
  async replace(issue: Filed, keywords: string[]): Promise<void> {
    const terms = termsOf(keywords)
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
  async search(query: string, among: Among): Promise<string[]> {
    const weights = await weighTerms(db, 'subjectTerm', query, among.project)
    if (!weights) return []
    const { rows } = await sql<{ issueKey: string }>`
      with weights (term, weight) as (values ${weights})
      select "issueKey" from weights cross join "subjectTerm" t
      where t.term = weights.term ${inProject(among.project)} and created < ${among.createdBefore}
      group by "issueKey" having count(*) >= ${LEAST_SHARED_TERMS}
      order by sum(weight) desc, min(created) limit ${among.limit}`.execute(db)
    return rows.map(({ issueKey }) => issueKey)
  },

  /** The keys of the older issues that have most of these keywords. */
  async withKeywords(keywords: string[], among: Among): Promise<string[]> {
    const terms = termsOf(keywords)
    if (terms.length === 0) return []
    const least = Math.max(LEAST_SHARED_TERMS, Math.ceil(SAME_SUBJECT_SHARE * terms.length))
    const rows = await db
      .selectFrom('subjectTerm')
      .select('issueKey')
      .where('term', 'in', terms)
      .where('project', '=', among.project)
      .where('created', '<', among.createdBefore)
      .groupBy('issueKey')
      .having(db.fn.countAll(), '>=', least)
      .orderBy(db.fn.countAll(), 'desc')
      .orderBy(db.fn.min('created'))
      .limit(among.limit)
      .execute()
    return rows.map(({ issueKey }) => issueKey)
  },
})
