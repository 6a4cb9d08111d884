// How one sample issue went: its record and its runs.
import ms from 'ms'
import { type IssueRecord, newRecord } from '../../store/issues.ts'
import type { Run } from '../../store/runs.ts'
import type { Status } from '../../triage/index.ts'
import { type Judgement, NOTHING_SAVED, type Point, type Question, type SavedState } from '../../triage/index.ts'
import { OBSTACLES, TOO_LONG, TOPICS } from './sample-topics.ts'

/** `stalled` never gets its first answer. */
export type Plot = 'usual' | 'stalled' | 'blocked' | 'failed'

export interface Premise {
  number: number
  /** Picks the topic. */
  theme: number
  plot: Plot
  startedAt: number
  now: number
  leastRuns: number
  random: () => number
}

const USUAL_WAIT_MS: Record<string, number> = { ann: ms('1h'), lee: ms('3h'), pedro: ms('6h'), olga: ms('14h') }
const USD_PER_TOKEN = { input: 0.1e-6, output: 0.5e-6 }
const READY = 'It is feasible and reads one way.'
const MARK = { at: 0, body: '' }
const JUDGEMENT: Judgement = {
  basis: { fingerprint: '', settled: '', recheck: null, team: '' },
  ...{ goal: '', acceptance: [], obstacle: null, agent: null, answers: [], points: [], unread: [] },
}

export const sampleId = (number: number): string => `9000-${number}`

function pick<Item>(items: Item[], index: number): Item {
  return items[index % items.length] as Item
}

/** What a person does with a question. */
function reaction(point: Point, answeredAt: number, roll: number): Pick<Question, 'state' | 'decision'> {
  if (roll < 0.11) return { state: pick(['deleted', 'overruled', 'moot'], Math.floor(roll * 100)), decision: null }
  const option = roll < 0.18 ? null : roll < 0.43 ? 2 : 1
  const text = (option && point.options[option - 1]) || 'Make it a setting.'
  const found = { evidence: text, source: null, mark: MARK, byNumber: option !== null }
  return { state: 'decided', decision: { ...found, text, option, by: point.addressee, answeredAt } }
}

export function tellStory(premise: Premise): { record: IssueRecord; runs: Run[] } {
  const { number, theme, plot, startedAt, now, random } = premise
  const between = (low: number, high: number) => Math.round(low + random() * (high - low))
  const topic = pick(TOPICS, theme)
  const minor = { question: topic.minor, risk: between(5, 20) }
  const unread = random() < 0.25 ? ['screen-recording.mp4'] : []
  const questions: SavedState['questions'] = []
  const runs: Run[] = []
  let at = startedAt

  function run(outcome: Status, reason: string, writes: string[], calls = 1): void {
    const [inputTokens, outputTokens] = [calls * between(2500, 9000), calls * between(250, 900)]
    const took = between(90, 240) + outputTokens * 8
    runs.push({
      ...{ issueId: sampleId(number), at, outcome, reason, calls, inputTokens, outputTokens, ms: took },
      cause: random() < 0.05 ? 'sweep' : 'webhook',
      cachedTokens: calls * 1024,
      usd: inputTokens * USD_PER_TOKEN.input + outputTokens * USD_PER_TOKEN.output,
      notes: { writes, leftOut: 0, unread: calls ? unread : [], belowThreshold: calls ? [minor] : [] },
    })
    at += took
  }

  /** Says whether the question is settled by now. */
  function converse(point: Point): boolean {
    const count = questions.length + 1
    const byNumber = questions.at(-1)?.post.decision?.byNumber
    run('waiting', `Waiting for ${point.addressee} (question ${count}).`, ['create question'], byNumber ? 0 : 1)
    const answeredAt = at + Math.round((USUAL_WAIT_MS[point.addressee] ?? 0) * 2 ** (3 * random() - 1.5))
    const settled = plot !== 'stalled' && answeredAt < now - ms('5m')
    const end = settled ? reaction(point, answeredAt, random()) : ({ state: 'open', decision: null } as const)
    const frame = { kind: 'question', number: count, language: 'en', asked: MARK, round: 0 } as const
    questions.push({ postedAt: at, post: { ...point, ...frame, unread, ...end } })
    if (settled) at = answeredAt
    return settled
  }

  const trouble = { blocked: pick(OBSTACLES, theme), failed: TOO_LONG, usual: null, stalled: null }[plot]
  const points = plot === 'stalled' || random() < 0.6 ? topic.points : []
  if (plot === 'failed') run('failed', TOO_LONG.reason, [], 0)
  else if (trouble) run('blocked', `Not feasible: ${trouble.reason}`, ['create blocked'])
  else if (points.every(converse)) run('ready', READY, ['create ready'])

  const { outcome, reason } = runs.at(-1) as Run
  const [status, since] = [outcome as Status, at]
  while (runs.length < premise.leastRuns) run(status, reason, [])
  const summary = trouble?.summary ?? topic.summary
  const raised = [{ ...pick(topic.points, 0), ...minor, independent: true }]
  const judgement = { ...JUDGEMENT, goal: `${summary}.`, points: trouble ? [] : raised, unread }
  const record = {
    ...newRecord(sampleId(number)),
    ...{ known: 1, key: `SAMPLE-${number}`, project: 'SAMPLE', status, reason, since, startedAt, lookedAt: at },
    summary,
    readyAt: status === 'ready' ? since : null,
    memory: { ...NOTHING_SAVED, questions, judgement: plot === 'failed' ? null : judgement },
  }
  return { record, runs }
}
