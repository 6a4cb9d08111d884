import { absorb } from './absorb.ts'
import { bindNumbers } from './bind-numbers.ts'
import { basisOf, type Conversation, currentVerdict, lastCommand, mapQuestions, type Posted } from './conversation.ts'
import { diff, type Write } from './diff.ts'
import { dropUnfoundedDecisions, latestFinding } from './evidence.ts'
import { oneOpenEach, release } from './held.ts'
import type { Issue } from './issue.ts'
import { failureNotices, questionNotices } from './notices.ts'
import { applyOverrule, holdingOverrule } from './overrule.ts'
import { type Blocked, isUndecided, NOTHING_SAVED, type Question, type Ready, type SavedState } from './posts.ts'
import { recall } from './recall.ts'
import type { Settings } from './team.ts'
import { blockedVerdict, readyVerdict } from './verdicts.ts'

export type Status = 'queued' | 'ignored' | 'waiting' | 'blocked' | 'ready' | 'paused' | 'failed'

interface Standing {
  conversation: Conversation
  status: Status
  reason: string
  verdict?: Ready | Blocked | undefined
  /** The model should be called first. The rest then says what to do if it cannot be. */
  needsCall?: boolean
}

export interface Outcome extends Standing {
  writes: Write[]
  /** When time alone will call for another write. */
  wakeAt?: number | undefined
}

const BLOCKED_BECAUSE = {
  noAgent: () => 'No agent is available for its project.',
  infeasible: (detail: string | null) => `Not feasible: ${detail}`,
  limit: (detail: string | null) => `The question limit is reached, and this is still unclear: ${detail}`,
}

/** What has been said and settled so far. This is what the model is shown. */
export const buildConversation = (issue: Issue, memory: SavedState, settings: Settings): Conversation =>
  bindNumbers(absorb(dropUnfoundedDecisions(recall(issue, memory, settings))))

/** What should stand on an issue that is ours to triage, and the writes that get it there. */
export function decide(understood: Conversation, now: number, failedSince?: number): Outcome {
  const stop = lastCommand(understood, 'stop', 'resume', 'recheck', 'ready')
  if (stop?.name === 'stop') {
    return { conversation: understood, status: 'paused', reason: `Paused by ${stop.comment.author}.`, writes: [] }
  }
  const standing = standingOf(understood, failedSince !== undefined)
  const { conversation, status, verdict } = standing
  const timed = [
    ...(status === 'waiting' ? questionNotices(conversation, now) : []),
    ...(status === 'queued' && failedSince !== undefined ? failureNotices(conversation, failedSince) : []),
  ]
  const due = timed.filter(({ dueAt }) => dueAt <= now).map(({ notice }) => notice)
  // A notice that is posted now may start the clock of another, so the issue is looked at again.
  const wakeAt = timed.length > 0 ? Math.max(now, Math.min(...timed.map(({ dueAt }) => dueAt))) : undefined
  return { ...standing, writes: diff(conversation, verdict, due), wakeAt }
}

function standingOf(understood: Conversation, hasFailed: boolean): Standing {
  const overrule = holdingOverrule(understood)
  if (!overrule) return judgedStanding(oneOpenEach(applyOverrule(understood)))
  // An answer typed just before the command must not be lost to an assumption.
  const isUnheard = (question: Question) =>
    isUndecided(question) && !isJudged(understood) && latestFinding(understood, question.asked) !== undefined
  if (!hasFailed && understood.questions.some(isUnheard)) return unjudged(oneOpenEach(understood))
  const unsure = mapQuestions(understood, (one) => (isUnheard(one) ? { ...one, recommended: null } : one))
  const conversation = oneOpenEach(applyOverrule(unsure))
  return conversation.questions.some(isUndecided) ? waiting(conversation) : ready(conversation, overrule.comment.author)
}

function judgedStanding(conversation: Conversation): Standing {
  const { judgement, team, settings } = conversation
  if (team.assignedToAgent && settings.agents && team.agents.length === 0) return blocked(conversation, 'noAgent', null)
  if (!judgement || !isJudged(conversation)) return unjudged(conversation)

  const sawAll = judgement.basis.settled === basisOf(conversation).settled
  if (judgement.obstacle !== null) {
    const stands = sawAll || conversation.questions.some(isUndecided)
    return stands ? blocked(conversation, 'infeasible', judgement.obstacle) : unjudged(conversation)
  }
  const { conversation: asked, overLimit } = release(conversation)
  if (overLimit) return blocked(asked, 'limit', overLimit.question)
  if (asked.questions.some(isUndecided)) return waiting(asked)
  return sawAll ? ready(conversation, null) : unjudged(conversation)
}

/** Whether the last judgement saw what people have written. For a blocked issue, the team counts too. */
function isJudged(conversation: Conversation): boolean {
  const { judgement } = conversation
  const { fingerprint, recheck, team } = basisOf(conversation)
  if (judgement?.basis.fingerprint !== fingerprint || judgement.basis.recheck !== recheck) return false
  const isBlocked = judgement.obstacle !== null || currentVerdict(conversation)?.post.kind === 'blocked'
  return !isBlocked || judgement.basis.team === team
}

function unjudged(conversation: Conversation): Standing {
  const standing = currentVerdict(conversation)?.post
  const overridden =
    standing?.kind === 'ready' ? conversation.questions.some(isUndecided) : standing?.reason === 'noAgent'
  const verdict = overridden ? undefined : standing
  return { conversation, status: 'queued', reason: 'Waiting for the model.', verdict, needsCall: true }
}

function waiting(conversation: Conversation): Standing {
  const open = conversation.questions.filter(({ state }) => state === 'open')
  const awaited = open.map(({ addressee, number }) => `${addressee} (question ${number})`)
  return { conversation, status: 'waiting', reason: `Waiting for ${awaited.join(', ')}.` }
}

function blocked(conversation: Conversation, reason: Blocked['reason'], detail: string | null): Standing {
  const verdict = blockedVerdict(conversation, reason, detail)
  return { conversation, status: 'blocked', reason: BLOCKED_BECAUSE[reason](detail), verdict }
}

function ready(conversation: Conversation, overruledBy: string | null): Standing {
  const { team, posted, questions } = conversation
  // A person's own clear issue needs no comment.
  const worthSaying = team.assignedToAgent || posted.size > 0 || questions.length > 0
  return {
    conversation,
    status: 'ready',
    reason: overruledBy ? `Declared ready by ${overruledBy}.` : 'It is feasible and reads one way.',
    verdict: worthSaying ? readyVerdict(conversation, overruledBy) : undefined,
  }
}

/** The `ready` comment, if it still matches the issue: nobody has written since, and no question is open. */
export function currentReady(issue: Issue, settings: Settings): Posted<Ready> | undefined {
  const { conversation, status } = decide(buildConversation(issue, NOTHING_SAVED, settings), 0)
  const verdict = currentVerdict(conversation)
  if (status !== 'ready' || verdict?.post.kind !== 'ready') return undefined
  const [was, is] = [verdict.post.basis, basisOf(conversation)]
  const matches = was.fingerprint === is.fingerprint && was.settled === is.settled && was.recheck === is.recheck
  return matches ? { ...verdict, post: verdict.post } : undefined
}
