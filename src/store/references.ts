import type { Database } from './tables.ts'

/** Which issues wait for another, or repeat its words, and so must be looked at again when that one changes. */
export const referenceStore = (db: Database) => ({
  async replace(issueId: string, otherKeys: string[]): Promise<void> {
    const rows = await db.selectFrom('reference').select('otherKey').where('issueId', '=', issueId).execute()
    const stored = rows.map(({ otherKey }) => otherKey)
    const gone = stored.filter((key) => !otherKeys.includes(key))
    const added = otherKeys.filter((key) => !stored.includes(key)).map((otherKey) => ({ issueId, otherKey }))
    if (added.length > 0)
      await db
        .insertInto('reference')
        .values(added)
        .onConflict((conflict) => conflict.doNothing())
        .execute()
    if (gone.length > 0)
      await db.deleteFrom('reference').where('issueId', '=', issueId).where('otherKey', 'in', gone).execute()
  },

  referringTo: (otherKeys: string[]) =>
    db.selectFrom('reference').select('issueId as id').distinct().where('otherKey', 'in', otherKeys).execute(),
})
