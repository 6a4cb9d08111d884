import { setTimeout as sleep } from 'node:timers/promises'
import { meterFor } from '../jobs/budget.ts'
import { afterFault, holdsBack, isLastTry, RECOVERED } from '../jobs/failure.ts'
import type { Look, Result } from '../jobs/look.ts'
import { judge } from '../judge/index.ts'
import { Fault } from '../lib/errors.ts'
import type { Issue } from '../triage/index.ts'
import {
  basisOf,
  buildConversation,
  type Conversation,
  decide,
  fingerprintOf,
  hashOf,
  teamHash,
  whyIgnored,
} from '../triage/index.ts'
import { settingsFor } from './settings.ts'
import { showStatus, write } from './write.ts'

/** An issue that never goes quiet is judged after this many waits all the same. */
const MOST_WAITS = 5

/** read → decide → [model call → read again → decide] → write. Returns nothing if the issue cannot be found. */
export async function reconcile(look: Look): Promise<Result | undefined> {
  const { config, youtrack } = look.context
  const settings = settingsFor(config, await youtrack.me())
  const settling = { since: look.job.askedAt, fingerprint: '', waits: 0 }
  let judged: Conversation | undefined

  for (;;) {
    look.readAt = Date.now()
    const issue = await youtrack.issue(look.job.key)
    if (!issue) return undefined
    await noteIssue(look, issue, teamHash(settings, issue.project))
    const ignoredBecause = whyIgnored(issue, settings)
    if (ignoredBecause) {
      look.update(RECOVERED)
      await showStatus(look, issue, 'ignored')
      return { status: 'ignored', reason: ignoredBecause }
    }

    // If people wrote during the call, its result is discarded.
    if (judged && fingerprintOf(buildConversation(issue, judged.memory, settings)) !== fingerprintOf(judged)) {
      look.update({ memory: judged.memory })
    }
    judged = undefined

    const conversation = buildConversation(issue, look.record.memory, settings)
    const outcome = decide(conversation, Date.now(), look.record.alert ? look.record.failure?.since : undefined)
    const about = hashOf(basisOf(conversation))
    if (!outcome.needsCall || holdsBack(look.record.failure, about)) return write(look, outcome)
    if (await waitToSettle(look, conversation, settling)) continue
    await call(look, conversation, about)
    judged = conversation
  }
}

async function noteIssue(look: Look, { id, key, summary, project, updated, leftOut }: Issue, team: string) {
  if (key !== look.record.key) await look.context.store.issues.addAlias(key, id)
  look.update({ known: 1, key, summary, project: project.key, updated, team, leftOut })
}

/** Edits come in bursts, so a call waits until the text has been still for `settle`. Says whether it waited. */
async function waitToSettle(
  look: Look,
  conversation: Conversation,
  settling: { since: number; fingerprint: string; waits: number },
) {
  const { config, readContext } = look.context
  const fingerprint = fingerprintOf(conversation)
  if (settling.fingerprint && settling.fingerprint !== fingerprint) settling.since = look.readAt
  settling.fingerprint = fingerprint
  const stillAt = settling.since + config.timing.settle
  const onlyNumbers = fingerprint === conversation.judgement?.basis.fingerprint
  if (onlyNumbers || look.readAt >= stillAt || settling.waits++ >= MOST_WAITS) return false
  // The files are fetched and scaled meanwhile. A fault in that will come again, and be handled then.
  await Promise.all([
    readContext(conversation).catch(() => {}),
    sleep(stillAt - Date.now() + 1, undefined, { signal: look.signal }),
  ])
  return true
}

async function call(look: Look, conversation: Conversation, about: string): Promise<void> {
  const { context, signal, record } = look
  const material = await context.readContext(conversation, isLastTry(record.failure))
  try {
    const meter = meterFor(context, record.id, look.charges)
    const judgement = await context.inTurn(() => judge(conversation, material, context.model, { meter, signal }))
    look.notes.unread = judgement.unread
    look.notes.leftOut = record.leftOut + material.leftOut
    look.notes.belowThreshold = judgement.points
      .filter(({ risk }) => risk < context.config.questions.minRisk)
      .map(({ question, risk }) => ({ question, risk }))
    await look.save({ ...RECOVERED, memory: { ...record.memory, judgement }, linksLeftOut: material.leftOut })
  } catch (error) {
    if (!(error instanceof Fault) || signal.aborted) throw error
    look.update(afterFault(record, error, about))
  }
}
