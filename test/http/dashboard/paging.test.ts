import Sqlite from 'better-sqlite3'
import fc from 'fast-check'
import { Kysely, SqliteDialect, sql } from 'kysely'
import { expect, onTestFinished, test } from 'vitest'
import { readListing } from '../../../src/store/reports/paging.ts'

const row = fc.record({ at: fc.nat(5), id: fc.stringMatching(/^[a-c]{1,3}$/) })
const rows = fc.uniqueArray(fc.record({ row, change: fc.constantFrom('none', 'none', 'add', 'remove') }), {
  selector: ({ row }) => row.id,
})

test('however a list changes between pages, each row that stays is shown exactly once', async () => {
  const database = new Sqlite(':memory:')
  database.exec('create table list (id text, at real)')
  const db = new Kysely({ dialect: new SqliteDialect({ database }) })
  onTestFinished(() => db.destroy())
  const add = ({ id, at }) => database.prepare('insert into list values (?, ?)').run(id, at)
  const remove = ({ id }) => database.prepare('delete from list where id = ?').run(id)

  const property = fc.asyncProperty(rows, fc.constantFrom('asc', 'desc'), async (all, direction) => {
    database.exec('delete from list')
    for (const { row } of all.filter(({ change }) => change !== 'add')) add(row)
    const changes = all.filter(({ change }) => change !== 'none')
    const order = { rank: sql.ref('at'), tie: sql.ref('id'), direction }
    const seen = []
    for (;;) {
      const page = await readListing(db.selectFrom('list').select('id'), order, { limit: 2, after: seen.at(-1) })
      seen.push(...page.rows)
      if (page.rows.length === 0 || page.skipped + page.rows.length === page.total) break
      for (const { row, change } of changes.splice(0, 2)) ({ add, remove })[change](row)
    }
    const ids = seen.map(({ id }) => id)
    expect(new Set(ids).size).toBe(ids.length)
    expect(ids).toEqual(expect.arrayContaining(all.filter(({ change }) => change === 'none').map(({ row }) => row.id)))
  })
  await fc.assert(property, { seed: 15, numRuns: 60 })
})
