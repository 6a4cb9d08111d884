import ms from 'ms'
import { afterFault, RECOVERED, WRITING } from '../jobs/failure.ts'
import type { Look, Result } from '../jobs/look.ts'
import { Fault } from '../lib/errors.ts'
import type { Issue, Outcome, Status } from '../triage/index.ts'
import { isUndecided, remember } from '../triage/index.ts'
import { applyWrites } from './apply.ts'

const TAG_RETRY_MS = { least: ms('10s'), most: ms('1h') }

/** Stores what was decided, then writes the comments, then the tag. */
export async function write(look: Look, outcome: Outcome): Promise<Result> {
  const { conversation } = outcome
  look.update({ memory: remember(conversation), startedAt: look.record.startedAt ?? look.startedAt })
  const fault = outcome.writes.length > 0 ? await writeComments(look, outcome) : undefined
  if (fault) look.update(afterFault(look.record, fault, WRITING))
  else if (!outcome.needsCall) look.update(RECOVERED)
  if (!fault) look.wakeBy(outcome.wakeAt)

  const status = look.record.alert ? 'failed' : fault ? 'queued' : outcome.status
  const shown = status === 'queued' && conversation.questions.some(isUndecided) ? 'waiting' : status
  if (shown !== 'queued') await showStatus(look, conversation.issue, shown)
  return { status, reason: look.record.failure?.message ?? outcome.reason }
}

async function writeComments(look: Look, { conversation, writes }: Outcome): Promise<Fault | undefined> {
  await look.save()
  try {
    look.update({ memory: remember(await applyWrites(look.context.youtrack, conversation, writes, look.signal)) })
    look.notes.writes = writes.map((each) => ('post' in each ? `${each.action} ${each.post.kind}` : 'delete copy'))
    return undefined
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    // A 404 means that a comment was deleted between our read and our write.
    return error.status === 404 ? new Fault('youtrack', error.message, { transient: true }) : error
  }
}

/** Trouble with tags never fails a run. */
export async function showStatus(look: Look, issue: Issue, status: Status): Promise<void> {
  const { youtrack, log } = look.context
  try {
    await youtrack.tags.show(issue, status, await youtrack.me())
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    log.warn({ issue: issue.key }, `The status tag was not set. ${error.message}`)
    // Waiting as long again as the status is old doubles each wait.
    const ageMs = status === look.record.status ? Date.now() - look.record.since : 0
    const waitMs = Math.min(Math.max(ageMs, TAG_RETRY_MS.least), TAG_RETRY_MS.most)
    if (error.transient) look.wakeBy(Date.now() + waitMs)
  }
}
