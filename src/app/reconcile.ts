import { RECOVERED } from '../jobs/failure.ts'
import type { ServiceParts } from '../jobs/parts.ts'
import { withRoomForFiles } from '../judge/index.ts'
import type { IssueRecord } from '../store/issues.ts'
import { hasSameText, type JobRun, judgeIssue, needsCall, settle } from './job-judge.ts'
import { readSnapshot, type Snapshot, toSnapshot } from './job-read.ts'
import { type JobResult, writeIssue } from './job-write.ts'

/** A workflow may call before YouTrack has committed a new issue. */
const NOT_FOUND = { retryMs: 1000, graceMs: 4000 }

/** Brings one issue up to date: read, decide, and if the model is needed judge and read again; then write. */
export async function reconcile(parts: ServiceParts, run: JobRun, stored: IssueRecord): Promise<JobResult> {
  const record = { ...stored, waitsFor: null, waitsForPerson: null }
  const snapshot = await readSnapshot(parts, record)
  if (!snapshot) return notFound(parts, run, record)
  if (!needsCall(parts, snapshot)) return writeIssue(parts, run, snapshot)
  const judgeWhenThereIsRoom = () =>
    withRoomForFiles(snapshot.conversation, parts.readContext, (readContext) =>
      judgeAndWrite({ ...parts, readContext }, run, snapshot),
    )
  if (!snapshot.isBulk) return judgeWhenThereIsRoom()

  const turn = parts.bulk.takeTurn()
  if (typeof turn === 'string')
    return { end: { kind: 'deferred' }, record: { ...snapshot.record, ...RECOVERED, waitsFor: turn } }
  try {
    // It must no longer be found among those that wait.
    await run.save(snapshot.record)
    return await judgeWhenThereIsRoom()
  } finally {
    turn.release()
  }
}

async function judgeAndWrite(parts: ServiceParts, run: JobRun, first: Snapshot): Promise<JobResult> {
  const { snapshot, material } = await settle(parts, run, first)
  if (!snapshot) return notFound(parts, run, first.record)
  if (!needsCall(parts, snapshot)) return writeIssue(parts, run, snapshot)

  const judged = await judgeIssue(parts, run, snapshot, material)
  if (judged.waitsFor) return { end: { kind: 'deferred' }, record: judged }
  await run.save(judged)

  const again = await readSnapshot(parts, judged)
  if (!again) return notFound(parts, run, judged)
  const current = discardIfOutdated(parts, snapshot, again)
  const result = await writeIssue(parts, run, current)
  return needsCall(parts, current) ? { ...result, wakeAt: [parts.clock.now()] } : result
}

/** If people wrote during the call, its result is discarded. */
function discardIfOutdated(parts: ServiceParts, before: Snapshot, after: Snapshot): Snapshot {
  const { issue, settings } = after.conversation
  const unjudged = toSnapshot(parts, { ...after.record, memory: before.record.memory }, issue, settings)
  return hasSameText(before.conversation, unjudged.conversation) ? after : unjudged
}

export function notFound({ clock, config }: ServiceParts, { askedAt }: JobRun, record: IssueRecord): JobResult {
  const isFinal = clock.now() > askedAt + config.timing.settle + NOT_FOUND.graceMs
  return {
    end: { kind: 'notFound', isFinal },
    record: { ...record, ...RECOVERED },
    wakeAt: isFinal ? [] : [clock.now() + NOT_FOUND.retryMs],
  }
}
