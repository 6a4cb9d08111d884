// Made-up history in a project SAMPLE, so that the dashboard has something to show.
import ms from 'ms'
import { issueStore } from '../../store/issues.ts'
import { dayOf } from '../../store/ledger.ts'
import type { Store } from '../../store/store.ts'
import type { Database } from '../../store/tables.ts'
import { type Plot, sampleId, tellStory } from './sample-story.ts'

const ISSUES = 240
/** Issues that do not end well, counted back from the latest. The pattern repeats in a longer history. */
const PLOTS: Record<number, Plot> = {
  4: 'failed',
  6: 'stalled',
  11: 'blocked',
  15: 'stalled',
  18: 'stalled',
  30: 'stalled',
  22: 'blocked',
  39: 'blocked',
  49: 'stalled',
}

/** Park and Miller's generator: the same `now` gives the same history. */
function seededRandom(): () => number {
  let state = 20_270_104
  return () => {
    state = (state * 48_271) % 2_147_483_647
    return state / 2_147_483_647
  }
}

/** The latest first, with few on weekends. */
function startTimes(count: number, days: number, now: number, random: () => number): number[] {
  const times: number[] = []
  while (times.length < count) {
    const at = Math.round(now - ms('10m') - random() * days * ms('1d'))
    if (new Date(at).getUTCDay() % 6 !== 0 || random() < 0.2) times.push(at)
  }
  return times.sort((a, b) => b - a)
}

const addSpend = (db: Database, day: string, usd: number) =>
  db
    .insertInto('spend')
    .values({ day, usd })
    .onConflict((conflict) => conflict.column('day').doUpdateSet((row) => ({ usd: row('spend.usd', '+', usd) })))
    .execute()

/**
 * Does nothing the second time. Call it once the service has started: a start looks for each blocked and failed issue
 * in the tracker, which has none of these.
 */
export async function seedSampleHistory(
  store: Pick<Store, 'db' | 'issues'>,
  { issues = ISSUES, days = 35, leastRuns = 1, now = Date.now() } = {},
): Promise<void> {
  if (await store.issues.get(sampleId(1))) return
  const random = seededRandom()
  await store.db.transaction().execute(async (db) => {
    const records = issueStore(db)
    const spend = new Map<string, number>()
    for (const [theme, startedAt] of startTimes(issues, days, now, random).entries()) {
      const plot = PLOTS[theme % ISSUES] ?? 'usual'
      const { record, runs } = tellStory({ number: issues - theme, theme, plot, startedAt, now, leastRuns, random })
      await records.save(record)
      await records.addAlias(record.key, record.id)
      const rows = runs.map((run, index) => ({ ...run, id: `${record.id}:${index}`, notes: JSON.stringify(run.notes) }))
      await db.insertInto('run').values(rows).execute()
      for (const { at, usd } of runs) spend.set(dayOf(at), (spend.get(dayOf(at)) ?? 0) + usd)
    }
    for (const [day, usd] of spend) await addSpend(db, day, usd)
  })
}
