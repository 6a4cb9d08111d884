import { type Assessment, assess } from './assess.ts'
import { type BuiltConversation, type Conversation, type Posted, postsOf } from './conversation.ts'
import { diff, type Wanted, type Write } from './diff.ts'
import { inputsOf, isSameText } from './judged-inputs.ts'
import { isUnposted, questionNotices, refusalNotices, responseNotices } from './notices.ts'
import type { Ready, SavedState } from './posts.ts'
import { recordedQuestion } from './read-comments.ts'
import { failureNotices, questionReminders } from './reminders.ts'
import { decisionLeaks } from './remove-restricted.ts'
import { keptVerdict, runIdOf } from './verdicts.ts'

export interface Circumstances {
  now: number
  /** Since when the issue has been failed, if it is. */
  failedSince?: number | undefined
  /** Blanks out the secrets that the process knows. */
  redact: (text: string) => string
}

export interface NextSteps extends Assessment {
  writes: Write[]
  reminders: SavedState['reminders']
  /** When time alone will call for another write. */
  wakeAt?: number | undefined
}

/** What should stand on an issue that is ours to triage, and the writes that get it there. */
export function decide(built: BuiltConversation, { now, failedSince, redact }: Circumstances): NextSteps {
  const assessment = assess(built, failedSince === undefined)
  const { conversation, status, verdict } = assessment
  const refusals = refusalNotices(conversation, now).filter((notice) => isUnposted(conversation, notice))
  if (status === 'paused') {
    return {
      ...assessment,
      reminders: {},
      writes: diff(conversation, { ...onlyRemovals(built), notices: refusals }, redact),
    }
  }

  // Nobody is pressed for an answer on an issue that may not be wanted at all.
  const isHeld = verdict?.kind === 'blocked' && ['done', 'duplicate', 'postponed'].includes(verdict.reason)
  const wantsAnswers = status !== 'unjudged' && !isHeld
  const reminders = wantsAnswers ? questionReminders(conversation, now) : { timed: [], clocks: {} }
  const failures = status === 'unjudged' && failedSince !== undefined ? failureNotices(conversation, failedSince) : []
  const timed = [...reminders.timed, ...failures].filter(({ notice }) => isUnposted(conversation, notice))

  const atOnce = [...responseNotices(conversation), ...(status === 'unjudged' ? [] : questionNotices(conversation))]
  const notices = [
    ...refusals,
    ...atOnce.filter((notice) => isUnposted(conversation, notice)),
    ...timed.filter(({ dueAt }) => dueAt <= now).map(({ notice }) => notice),
  ]
  return {
    ...assessment,
    writes: diff(conversation, { questions: conversation.questions, verdict, notices }, redact),
    reminders: reminders.clocks,
    // A notice that is posted now may start the clock of another, so the issue is looked at again.
    wakeAt: timed.length > 0 ? Math.max(now, Math.min(...timed.map(({ dueAt }) => dueAt))) : undefined,
  }
}

/** The comments as they are, less what repeats restricted text. */
function onlyRemovals(conversation: Conversation): Wanted {
  const questions = conversation.questions.filter((question) => {
    const shown = recordedQuestion(conversation, question.number)?.post
    if (!shown) return false
    return shown.removed !== question.removed || shown.quote !== question.quote || decisionLeaks(conversation, shown)
  })
  return { questions, verdict: keptVerdict(conversation)?.post, notices: [] }
}

/** The only writes to an issue that is not ours to triage: those that take restricted text out of our comments. */
export function removalWrites(conversation: BuiltConversation, redact: Circumstances['redact']): Write[] {
  return diff(conversation, onlyRemovals(conversation), redact).filter(({ action }) => action === 'edit')
}

/** The `ready` comment, if it still matches the issue: nobody has changed it since, and no question is open. */
export function currentReady(conversation: BuiltConversation): Posted<Ready> | undefined {
  const assessment = assess(conversation, true)
  const verdict = keptVerdict(conversation)
  if (assessment.status !== 'ready' || verdict?.post.kind !== 'ready') return undefined
  const { basis } = verdict.post
  const matches = isSameText(conversation, basis) && basis.settled === inputsOf(assessment.conversation).settled
  return matches ? { ...verdict, post: verdict.post } : undefined
}

/** Whether an agent has finished the work that the standing `ready` comment asks for. */
export function isFinished(conversation: Conversation): boolean {
  const verdict = keptVerdict(conversation)
  if (verdict?.post.kind !== 'ready') return false
  const runId = runIdOf({ ...verdict, post: verdict.post })
  return postsOf(conversation, 'notice').some(({ post }) => post.about === 'finished' && post.verdict === runId)
}
