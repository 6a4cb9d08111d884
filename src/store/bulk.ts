import type { Database } from './tables.ts'

/** The bulk issues that wait, and what they wait for. */
export function bulkStore(db: Database) {
  const longestWaiting = (limit: number) => db.selectFrom('issue').select('id').orderBy('since').limit(limit)
  return {
    waitingForModel: (limit: number) => longestWaiting(limit).where('waitsFor', 'in', ['turn', 'budget']).execute(),

    waitingForPerson: (login: string, limit: number) =>
      longestWaiting(limit).where('waitsFor', '=', 'person').where('waitsForPerson', '=', login).execute(),

    async awaitedPeople(): Promise<string[]> {
      const rows = await db
        .selectFrom('issue')
        .select('waitsForPerson')
        .distinct()
        .where('waitsFor', '=', 'person')
        .execute()
      return rows.flatMap(({ waitsForPerson }) => waitsForPerson ?? [])
    },

    makeAllWaitForBudget: () =>
      db.updateTable('issue').set({ waitsFor: 'budget' }).where('waitsFor', '=', 'turn').execute(),

    /** The open questions that bulk has put to the person. One that the lead has been told of no longer counts. */
    async countOpenQuestions(login: string): Promise<number> {
      const row = await db
        .selectFrom('question')
        .innerJoin('issue', 'issue.id', 'question.issueId')
        .select(db.fn.countAll().as('count'))
        .where('question.state', '=', 'open')
        .where('question.addressee', '=', login)
        .where('question.escalated', '=', 0)
        .where('issue.askedInBulk', '=', 1)
        .where('issue.status', 'not in', ['ignored', 'paused'])
        .executeTakeFirst()
      return Number(row?.count)
    },
  }
}
