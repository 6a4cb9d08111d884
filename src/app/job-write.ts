// The last step of a job: store what was decided, then write the comments, the state and the tag.
import { afterFault, RECOVERED } from '../jobs/failure.ts'
import type { ServiceParts } from '../jobs/parts.ts'
import { sharedDecisions } from '../judge/index.ts'
import { Fault } from '../lib/errors.ts'
import { type IssueRecord, WRITING } from '../store/issues.ts'
import {
  type Conversation,
  isFinished,
  readOutsideSource,
  removalWrites,
  sourcesOf,
  toSavedState,
  type Write,
} from '../triage/index.ts'
import { isHandOver, moveToReadyState, showTag, tagFor } from './job-board.ts'
import type { JobRun } from './job-judge.ts'
import type { Snapshot } from './job-read.ts'
import { type JobEnd, statusOfJob } from './status.ts'
import { describeWrite, writeComments } from './write-comments.ts'

export interface JobResult {
  end: JobEnd
  /** As it should be stored, but for its status. */
  record: IssueRecord
  writes?: string[]
  /** When the issue was last read. */
  readAt?: number
  /** When the next job is due. */
  wakeAt?: (number | undefined)[]
}

export async function writeIssue(parts: ServiceParts, run: JobRun, snapshot: Snapshot): Promise<JobResult> {
  if (snapshot.ignoredBecause) return writeIgnored(parts, run, snapshot, snapshot.ignoredBecause)
  const { record, steps, isBulk } = snapshot
  const asked = steps.writes.flatMap((write) =>
    write.action === 'create' && write.post.kind === 'question' ? write.post.addressee : [],
  )
  if (!isBulk || asked.length === 0) return writeSteps(parts, run, snapshot)

  return parts.bulk.oneAtATime(async () => {
    const full = await parts.bulk.findFullPerson(asked)
    if (full) {
      // An earlier `ready` tag would stand for days, though the issue is known to be unclear.
      const tagRetryAt = await showTag(parts, steps.conversation, record, 'none')
      return {
        end: { kind: 'deferred' },
        record: { ...record, waitsFor: 'person', waitsForPerson: full },
        wakeAt: [tagRetryAt],
      }
    }
    const result = await writeSteps(parts, run, { ...snapshot, record: { ...record, askedInBulk: 1 } })
    await run.save(result.record)
    return result
  })
}

async function writeSteps(parts: ServiceParts, run: JobRun, { record: read, steps }: Snapshot): Promise<JobResult> {
  const { status, verdict, writes, reminders } = steps
  const decided: IssueRecord = {
    ...read,
    memory: toSavedState(steps.conversation, reminders),
    startedAt: read.startedAt ?? steps.conversation.issue.readAt,
    mustMoveState: Number(status === 'ready' && (read.mustMoveState === 1 || isHandOver(steps))),
    blockedBy: verdict?.kind === 'blocked' ? verdict.reason : null,
  }
  const { record: written, conversation } = await saveAndWrite(parts, run, decided, steps.conversation, writes)
  const isWritten = conversation !== undefined
  // A failed call is over only when the model is no longer needed.
  const record = isWritten && status !== 'unjudged' ? { ...written, ...RECOVERED } : written
  const end: JobEnd = { kind: 'assessed', assessment: steps }
  const finished = isWritten && status === 'ready' && isFinished(conversation)

  if (isWritten) await updateMemory(parts, conversation, record)
  const stateRetryAt =
    isWritten && record.mustMoveState ? await moveToReadyState(parts, conversation, record) : undefined
  const tag = finished ? 'none' : tagFor(statusOfJob(record, end).status, steps)
  const tagRetryAt = tag && (await showTag(parts, steps.conversation, record, tag))
  return {
    end,
    record: {
      ...record,
      finished: Number(finished),
      mustMoveState: isWritten && stateRetryAt === undefined ? 0 : record.mustMoveState,
    },
    writes: isWritten ? writes.map(describeWrite) : [],
    readAt: steps.conversation.issue.readAt,
    wakeAt: [isWritten ? steps.wakeAt : undefined, stateRetryAt, tagRetryAt],
  }
}

async function writeIgnored(parts: ServiceParts, run: JobRun, snapshot: Snapshot, reason: string): Promise<JobResult> {
  const writes = removalWrites(snapshot.conversation, parts.youtrack.redact)
  const hasHistory = snapshot.conversation.posted.size > 0 || snapshot.record.startedAt !== null
  const memory = hasHistory ? toSavedState(snapshot.conversation, {}) : snapshot.record.memory
  const read = { ...snapshot.record, memory, blockedBy: null, mustMoveState: 0 }
  const { record, conversation } = await saveAndWrite(parts, run, read, snapshot.conversation, writes)
  if (hasHistory) await updateMemory(parts, snapshot.conversation, record)
  return {
    end: { kind: 'ignored', reason },
    record: conversation ? { ...record, ...RECOVERED } : record,
    writes: writes.map(describeWrite),
    readAt: snapshot.conversation.issue.readAt,
    wakeAt: [await showTag(parts, snapshot.conversation, record, 'none')],
  }
}

/** `conversation` is absent if a write failed. The record then holds the fault. */
async function saveAndWrite(
  { youtrack, clock }: ServiceParts,
  run: JobRun,
  record: IssueRecord,
  decided: Conversation,
  writes: Write[],
): Promise<{ record: IssueRecord; conversation?: Conversation }> {
  if (writes.length === 0) return { record, conversation: decided }
  await run.save(record)
  try {
    const conversation = await writeComments(youtrack, decided, writes, run.signal)
    return { record: { ...record, memory: toSavedState(conversation, record.memory.reminders) }, conversation }
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    // A 404 means that a comment was deleted between our read and our write.
    const fault = error.status === 404 ? new Fault('youtrack', error.message, { transient: true }) : error
    return { record: afterFault(record, fault, WRITING, clock.now()) }
  }
}

/** Keeps the issue's decisions and subject for later issues, and notes which other issues it must hear of. */
async function updateMemory(
  { store, youtrack }: ServiceParts,
  conversation: Conversation,
  { memory }: IssueRecord,
): Promise<void> {
  const { issue, judgement } = conversation
  const keywords = judgement?.keywords ?? []
  const filed = { issueId: issue.id, issueKey: issue.key, project: issue.project.key, created: issue.created }
  const decisions = sharedDecisions(conversation).map(({ issue: issueKey, by, ...decision }) => ({
    ...decision,
    ...{ issueKey, decidedBy: by, project: issue.project.key, summary: youtrack.redact(issue.summary) },
    keywords,
  }))
  const posts = [...conversation.posted.values()].map(({ post }) => post)
  const drawnOn = sourcesOf(posts, memory).flatMap((id) => readOutsideSource(id)?.key ?? [])
  // A dependency that is resolved may be reopened.
  const awaited = issue.links.filter(({ kind }) => kind === 'dependsOn').map(({ key }) => key)
  await Promise.all([
    store.decisions.replace(issue.id, decisions),
    store.subjects.replace(filed, issue.resolved || issue.restricted ? [] : keywords),
    store.references.replace(issue.id, [...new Set([...awaited, ...drawnOn])]),
  ])
}
