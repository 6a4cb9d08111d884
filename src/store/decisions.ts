import { isDeepStrictEqual } from 'node:util'
import { sql } from 'kysely'
import { storable } from './issues.ts'
import { searchTerms } from './search-terms.ts'
import type { Database, Tables } from './tables.ts'
import { inProject, weighTerms } from './term-weights.ts'

const MOST_TERMS_PER_DECISION = 150

export type StoredDecision = Tables['decision']
export type NewDecision = Omit<StoredDecision, 'issueId' | 'terms'> & { keywords: string[] }
export type DecisionStore = ReturnType<typeof decisionStore>

function toRow(issueId: string, { keywords, ...decision }: NewDecision): StoredDecision {
  const { number, issueKey, project, summary, question, text, decidedBy, decidedAt } = decision
  const terms = searchTerms([text, question, ...keywords, summary, issueKey, decidedBy].join('\n'))
  return {
    ...{ issueId, number, issueKey, project, decidedBy, decidedAt },
    summary: storable(summary),
    question: storable(question),
    text: storable(text),
    terms: terms.slice(0, MOST_TERMS_PER_DECISION).join(' '),
  }
}

/** The decisions of all projects, with an index of words that both databases can search. */
export function decisionStore(db: Database) {
  const decisionsIn = (project: string | undefined) =>
    db.selectFrom('decision').$if(project !== undefined, (rows) => rows.where('project', '=', project ?? ''))

  return {
    /** Makes these the issue's only decisions. */
    async replace(issueId: string, decisions: NewDecision[]): Promise<void> {
      const rows = decisions.map((decision) => toRow(issueId, decision))
      const stored = await db
        .selectFrom('decision')
        .selectAll()
        .where('issueId', '=', issueId)
        .orderBy('number')
        .execute()
      if (isDeepStrictEqual(stored, rows)) return
      // The decisions go first and come back last, so that after a crash in between they differ, and are written again.
      await db.deleteFrom('decision').where('issueId', '=', issueId).execute()
      await db.deleteFrom('decisionTerm').where('issueId', '=', issueId).execute()
      for (const row of rows) {
        const terms = row.terms.split(' ').map((term) => ({ term, project: row.project, issueId, number: row.number }))
        await db
          .insertInto('decisionTerm')
          .values(terms)
          .onConflict((conflict) => conflict.doNothing())
          .execute()
        await db
          .insertInto('decision')
          .values(row)
          .onConflict((conflict) => conflict.doNothing())
          .execute()
      }
    },

    latest: ({ project, limit }: { project?: string | undefined; limit: number }): Promise<StoredDecision[]> =>
      decisionsIn(project).selectAll().orderBy('decidedAt', 'desc').limit(limit).execute(),

    /** The decisions that share the most, and the rarest, words with the query. The best comes first. */
    async search({ query, project, limit }: { query: string; project?: string | undefined; limit: number }) {
      const weights = await weighTerms(db, 'decisionTerm', query, project)
      if (!weights) return []
      const { rows } = await sql<StoredDecision>`
        with weights (term, weight) as (values ${weights}),
        best as (
          select "issueId", number, sum(weight) as score
          from weights cross join "decisionTerm" t where t.term = weights.term ${inProject(project)}
          group by "issueId", number order by score desc limit ${limit}
        )
        select decision.* from best join decision using ("issueId", number)
        order by score desc, "decidedAt" desc`.execute(db)
      return rows
    },
  }
}
