// How one sample issue went: its record and its runs.
import ms from 'ms'
import { type IssueRecord, newRecord } from '../../store/issues.ts'
import type { Run } from '../../store/runs.ts'
import { afterWeekdayTime, NOTHING_SAVED, SavedState, type Status } from '../../triage/index.ts'
import { BLOCKED, OVERTURNING_POINT, type SamplePoint, TOO_LONG, TOPICS } from './sample-topics.ts'

/** `unanswered` never gets its first answer, and `overturned` gets a new question after it was ready. */
export type Course = 'usual' | 'unanswered' | 'overturned' | 'failed' | keyof typeof BLOCKED

export interface SampleSpec {
  number: number
  topicIndex: number
  course: Course
  startedAt: number
  now: number
  leastRuns: number
  random: () => number
}

const USUAL_WAIT_MS: Record<string, number> = { ann: ms('1h'), lee: ms('3h'), pedro: ms('6h'), olga: ms('14h') }
const REMIND_AFTER_MS = ms('2d')
const USD_PER_TOKEN = { input: 0.1e-6, output: 0.5e-6 }
const READY = 'It is feasible and reads one way.'
const COMMIT = { repository: 'shop', commit: '5a3d1e0c9b7f42686a1c0de5f00d4b2e9c81a7d3' }
const TEXT_VERSION = { at: 0, body: '' }
const EMPTY_JUDGEMENT = {
  basis: { fingerprint: '', settled: '', recheck: null, team: '' },
  ...{ acceptance: [], obstacle: null, agent: null, answers: [] },
}

export const sampleId = (number: number): string => `9000-${number}`

function pick<Item>(items: Item[], index: number): Item {
  return items[index % items.length] as Item
}

/** What a person does with a question. */
function responseTo(point: SamplePoint, answeredAt: number, roll: number) {
  if (roll < 0.11) return { state: pick(['deleted', 'overruled', 'moot'], Math.floor(roll * 100)), decision: null }
  const option = roll < 0.18 ? null : roll < 0.43 ? 2 : 1
  const text = (option && point.options[option - 1]) || 'Make it a setting.'
  const found = { evidence: text, source: null, mark: TEXT_VERSION, byNumber: option !== null }
  return { state: 'decided', decision: { ...found, text, option, by: point.addressee, answeredAt } }
}

export function buildSampleIssue(spec: SampleSpec): { record: IssueRecord; runs: Run[] } {
  const { number, topicIndex, course, startedAt, now, random } = spec
  const between = (low: number, high: number) => Math.round(low + random() * (high - low))
  const topic = pick(TOPICS, topicIndex)
  const minor = { ...topic.minor, risk: between(10, 19), independent: true, tier: 'assume' }
  const unread = random() < 0.25 ? ['screen-recording.mp4'] : []
  const questions: object[] = []
  const reminders: SavedState['reminders'] = {}
  const runs: Run[] = []
  let at = startedAt
  let lastWasNumber = false

  function run(outcome: Status, reason: string, writes: string[], calls = 1): void {
    const [inputTokens, outputTokens] = [calls * between(2500, 9000), calls * between(250, 900)]
    const took = between(90, 240) + outputTokens * 8
    runs.push({
      ...{ issueId: sampleId(number), at, outcome, reason, calls, inputTokens, outputTokens, ms: took },
      cause: random() < 0.05 ? 'sweep' : 'webhook',
      cachedTokens: calls * 1024,
      usd: inputTokens * USD_PER_TOKEN.input + outputTokens * USD_PER_TOKEN.output,
      notes: { writes, leftOut: 0, unread: calls ? unread : [], belowThreshold: [] },
    })
    at += took
  }

  /** Says whether the question is settled by now. */
  function ask(point: SamplePoint): boolean {
    const count = questions.length + 1
    const reason = `Waiting for ${point.addressee} (question ${count}).`
    run('waiting', reason, [`create question ${count}`], lastWasNumber ? 0 : 1)
    const answeredAt = at + Math.round((USUAL_WAIT_MS[point.addressee] ?? 0) * 2 ** (3 * random() - 1.5))
    const settled = course !== 'unanswered' && answeredAt < now - ms('5m')
    const end = settled ? responseTo(point, answeredAt, random()) : { state: 'open', decision: null }
    const frame = { kind: 'question', number: count, language: 'en', asked: TEXT_VERSION, round: 0 }
    questions.push({ postedAt: at, post: { ...point, ...frame, unread, ...end } })
    lastWasNumber = end.decision?.byNumber ?? false
    if (settled) at = answeredAt
    else reminders[count] = { at: afterWeekdayTime(at, REMIND_AFTER_MS), escalated: false }
    return settled
  }

  /** Asks the points in turn, and returns the time of the `ready` if all are settled by now. */
  function askUntilReady(points: SamplePoint[]): number | null {
    if (!points.every(ask)) return null
    run('ready', READY, ['create ready'])
    return at
  }

  const blocked = Object.entries(BLOCKED).find(([cause]) => cause === course)?.[1]
  let readyAt: number | null = null
  let overturnedAt: number | null = null
  if (course === 'failed') run('failed', TOO_LONG.reason, [], 0)
  else if (blocked) run('blocked', blocked.reason, ['create blocked'])
  else readyAt = askUntilReady(course === 'unanswered' || random() < 0.6 ? topic.points : [])
  if (course === 'overturned' && readyAt !== null) {
    at = Math.round(at + (now - at) / 10)
    overturnedAt = at
    askUntilReady([OVERTURNING_POINT])
  }

  const { outcome, reason } = runs.at(-1) as Run
  const [status, since] = [outcome as Status, at]
  while (runs.length < spec.leastRuns) run(status, reason, [])
  const summary = course === 'failed' ? TOO_LONG.summary : (blocked ?? topic).summary
  const found = blocked
    ? { points: [] }
    : { points: [minor], code: { commits: [COMMIT], files: topic.files, looks: [topic.files.slice(-1)] } }
  const isJudged = course !== 'failed'
  const judgement = isJudged ? { ...EMPTY_JUDGEMENT, ...found, goal: `${summary}.`, unread } : null
  const record = {
    ...newRecord(sampleId(number)),
    ...{ known: 1, key: `SAMPLE-${number}`, project: 'SAMPLE', summary, status, reason },
    ...{ since, startedAt, readyAt, overturnedAt, lookedAt: at },
    blockedBy: blocked ? course : null,
    failure: course === 'failed' ? { message: reason, since, attempts: 1, retryAt: null, about: null } : null,
    // Parsing fills in the fields that have defaults.
    memory: SavedState.parse({ ...NOTHING_SAVED, questions, reminders, judgement }),
  }
  return { record, runs }
}
