// Made-up history in a project SAMPLE, so that the dashboard has something to show.
import ms from 'ms'
import { decisionStore } from '../../store/decisions.ts'
import { type IssueRecord, issueStore } from '../../store/issues.ts'
import { dayOf } from '../../store/ledger.ts'
import type { Store } from '../../store/store.ts'
import type { Database } from '../../store/tables.ts'
import { buildSampleIssue, type Course, sampleId } from './sample-issue.ts'

const ISSUES = 240
/** Issues that do not go the usual way, counted back from the latest. The pattern repeats in a longer history. */
const COURSES: Partial<Record<Course, number[]>> = {
  failed: [4],
  unanswered: [6, 15, 18, 30, 49],
  'too-large': [11],
  done: [22],
  infeasible: [39],
  overturned: [25, 44, 71, 98, 120, 153, 187, 214],
}

function courseOf(index: number): Course {
  const found = Object.entries(COURSES).find(([, indexes]) => indexes.includes(index % ISSUES))
  return (found?.[0] ?? 'usual') as Course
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

/** Stores what a job would have: the record and its decisions. */
async function addIssue(db: Database, record: IssueRecord): Promise<void> {
  const { id, key, project, summary, memory } = record
  await issueStore(db).save(record)
  await issueStore(db).addAlias(key, id)
  const decisions = memory.questions.flatMap(({ post: { number, question, decision } }) => {
    if (!decision) return []
    const { text, by: decidedBy, answeredAt: decidedAt } = decision
    return { issueKey: key, project, summary, number, question, text, decidedBy, decidedAt, keywords: [] }
  })
  if (decisions.length > 0) await decisionStore(db).replace(id, decisions)
}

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
    const spend = new Map<string, number>()
    for (const [index, startedAt] of startTimes(issues, days, now, random).entries()) {
      const which = { number: issues - index, topicIndex: index, course: courseOf(index) }
      const { record, runs } = buildSampleIssue({ ...which, startedAt, now, leastRuns, random })
      await addIssue(db, record)
      const rows = runs.map((run, count) => ({ ...run, id: `${record.id}:${count}`, notes: JSON.stringify(run.notes) }))
      await db.insertInto('run').values(rows).execute()
      for (const { at, usd } of runs) spend.set(dayOf(at), (spend.get(dayOf(at)) ?? 0) + usd)
    }
    for (const [day, usd] of spend) await addSpend(db, day, usd)
  })
}
