// The runs on an issue's page.
import { dateTime, dollars, duration, listed, number, some } from './format.ts'
import type { RowOf } from './source.ts'

const CAUSES: Record<string, string> = { webhook: 'Webhook', sweep: 'Sweep', timer: 'Timer', resume: 'Resumed' }

const QUESTION_VERBS: Record<string, string> = { 'create question': 'Asked', 'edit question': 'Updated' }

const OTHER_WRITES: Record<string, string> = {
  'create ready': 'Said that it is ready',
  'edit ready': 'Updated the ready comment',
  'create blocked': 'Said that it is blocked',
  'edit blocked': 'Updated the blocked comment',
  'edit superseded': 'Withdrew the earlier verdict',
  'create notice': 'Posted a notice',
  'edit notice': 'Updated a notice',
  'delete copy': 'Deleted a second copy of a comment',
}

/** `numbers` has an entry for each comment, which is undefined if the run was stored without numbers. */
function describeWrites(action: string, numbers: (string | undefined)[]): string {
  const { length } = numbers
  const verb = QUESTION_VERBS[action]
  if (!verb) return `${OTHER_WRITES[action] ?? action}${length > 1 ? ` (${length} times)` : ''}`
  const known = numbers.filter((each) => each !== undefined)
  if (known.length < length) return `${verb} ${length > 1 ? `${length} questions` : 'a question'}`
  return `${verb} ${length > 1 ? 'questions' : 'question'} ${listed(known)}`
}

/** `create question 1` and `create question 2` read "Asked questions 1 and 2." */
function writesInWords(writes: string[]): string {
  const numbersOf = new Map<string, (string | undefined)[]>()
  for (const write of writes) {
    const [verb, kind, number] = write.split(' ')
    const action = `${verb} ${kind}`
    numbersOf.set(action, [...(numbersOf.get(action) ?? []), number])
  }
  return [...numbersOf].map(([action, numbers]) => `${describeWrites(action, numbers)}.`).join(' ')
}

export const runView = ({ notes, ...run }: RowOf<'runs'>) => ({
  at: dateTime(run.at),
  cause: CAUSES[run.cause] ?? run.cause,
  status: run.outcome,
  reason: run.reason,
  time: duration(run.ms),
  calls: number(run.calls),
  input: number(run.inputTokens),
  cached: number(run.cachedTokens),
  output: number(run.outputTokens),
  cost: dollars(run.usd),
  writes: writesInWords(notes.writes),
  below: some(notes.belowThreshold),
  unread: some(notes.unread),
  leftOut: notes.leftOut,
})
