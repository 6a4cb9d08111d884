// The middle step of a job: wait for the text to be still, and call the model.
import { BulkBudgetSpent } from '../jobs/budget.ts'
import { afterFault, isBackingOff, isLastTry, RECOVERED } from '../jobs/failure.ts'
import type { ServiceParts } from '../jobs/parts.ts'
import { judge, type Material } from '../judge/index.ts'
import { Fault } from '../lib/errors.ts'
import type { Charge } from '../model/cost.ts'
import type { IssueRecord } from '../store/issues.ts'
import {
  type Conversation,
  hashOf,
  inputsOf,
  isSameText,
  isUndecided,
  textVersionOf,
  timeAsked,
} from '../triage/index.ts'
import { readSnapshot, type Snapshot } from './job-read.ts'

/** An issue that never goes quiet is judged after this many waits all the same. */
const MOST_WAITS = 5

/** One job on one issue. */
export interface JobRun {
  /** When the change was reported. */
  askedAt: number
  signal: AbortSignal
  /** Stores the record, unless another replica has taken the job over. */
  save: (record: IssueRecord) => Promise<void>
  onCharge: (charge: Charge) => void
}

const subjectOf = (conversation: Conversation) => hashOf(inputsOf(conversation))

export function needsCall({ clock }: ServiceParts, { ignoredBecause, steps, record, conversation }: Snapshot): boolean {
  if (ignoredBecause || steps.status !== 'unjudged') return false
  return !isBackingOff(record.failure, subjectOf(conversation), clock.now())
}

export const hasSameText = (earlier: Conversation, later: Conversation): boolean => isSameText(later, inputsOf(earlier))

/** Edits come in bursts, but an answer comes whole, and someone is waiting for what follows it. */
function isAnswer(conversation: Conversation): boolean {
  const { judgement, remarks, questions } = conversation
  if (judgement?.basis && isSameText(conversation, judgement.basis)) return true
  const [last, now] = [remarks.at(-1), textVersionOf(conversation)]
  if (!last || last.created !== now.at) return false
  return questions.some(
    (one) => isUndecided(one) && one.asked.body === now.body && timeAsked(conversation, one) < last.created,
  )
}

interface Settled {
  snapshot: Snapshot | undefined
  /** The context, if it was read during the wait and the text has not changed since. */
  material?: Material | undefined
}

/** Waits until the text has been still for `timing.settle`, and gives the issue as it is then. */
export async function settle(parts: ServiceParts, run: JobRun, first: Snapshot): Promise<Settled> {
  const { config, clock, readContext } = parts
  let snapshot = first
  let waitMs = isAnswer(first.conversation) ? 0 : run.askedAt + config.timing.settle - first.conversation.issue.readAt
  for (let waits = 0; waitMs > 0 && waits < MOST_WAITS; waits++) {
    const { conversation, record } = snapshot
    // A fault in reading the context will come again after the wait, and is handled then.
    const reading = readContext(conversation).catch(() => undefined)
    await clock.sleep(Math.max(0, conversation.issue.readAt + waitMs - clock.now()) + 1, run.signal)
    const [material, next] = await Promise.all([reading, readSnapshot(parts, record)])
    if (!next || !needsCall(parts, next)) return { snapshot: next }
    if (hasSameText(conversation, next.conversation)) return { snapshot: next, material }
    snapshot = next
    waitMs = config.timing.settle
  }
  return { snapshot }
}

/** The record with the new judgement, with the fault that prevented one, or waiting for bulk's budget. */
export async function judgeIssue(
  parts: ServiceParts,
  run: JobRun,
  snapshot: Snapshot,
  ready?: Material,
): Promise<IssueRecord> {
  const { record, conversation, isBulk } = snapshot
  const material = ready ?? (await parts.readContext(conversation, { isLastTry: isLastTry(record.failure) }))
  const latestAuthor = conversation.remarks.toSorted((a, b) => a.updated - b.updated).at(-1)?.author ?? null
  const meter = parts.budget.meterFor({ issueId: record.id, isBulk, latestAuthor, onCharge: run.onCharge })
  try {
    const judgement = await parts.limitModelCalls(() =>
      judge(conversation, material, parts.model, { meter, signal: run.signal }),
    )
    return { ...record, ...RECOVERED, memory: { ...record.memory, judgement }, linksLeftOut: material.leftOut }
  } catch (error) {
    if (error instanceof BulkBudgetSpent) {
      await parts.bulk.noteBudgetSpent()
      return { ...record, ...RECOVERED, waitsFor: 'budget' }
    }
    if (!(error instanceof Fault) || error.blame === 'database' || run.signal.aborted) throw error
    return afterFault(record, error, subjectOf(conversation), parts.clock.now())
  }
}
