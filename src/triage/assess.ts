// Which of its four statuses the conversation gives an issue, or that the model must be called before it can tell.
import { askNextQuestions, giveTurns, hasLostQuestion, isUnanswerable } from './ask.ts'
import type { Command } from './commands.ts'
import type { BuiltConversation, Conversation, ConversationAt } from './conversation.ts'
import { latestText } from './evidence.ts'
import { awaitedIssues, duplicatedIssues, holdApplies } from './holds.ts'
import { hasSeenAnswers, hasSeenText } from './judged-inputs.ts'
import { applyOverrule, overruleInForce } from './overrule.ts'
import { pendingPoints } from './points.ts'
import type { Blocked, Verdict } from './posts.ts'
import { isUndecided } from './question-states.ts'
import type { Question } from './records.ts'
import { type Block, blockedVerdict, keptVerdict, readyVerdict } from './verdicts.ts'

export interface Assessment {
  /** With the questions as they should stand. */
  conversation: Conversation
  /** With `unjudged`, the rest says what should stand for as long as the model cannot be called. */
  status: 'paused' | 'waiting' | 'blocked' | 'ready' | 'unjudged'
  reason: string
  /** The verdict that should stand, if any should. */
  verdict?: Verdict | undefined
}

const BLOCKED_BECAUSE: Record<Blocked['reason'], (verdict: Blocked) => string> = {
  noAgent: () => 'No agent is available for its project.',
  infeasible: ({ detail }) => `Not feasible: ${detail}`,
  limit: ({ detail }) => `The question limit is reached, and this is still unclear: ${detail}`,
  nobodyToAsk: ({ detail }) => `There is nobody to ask, and this is unclear: ${detail}`,
  questionRemoved: () => 'An unanswered question was removed, since it repeated text that is now restricted.',
  dependency: ({ issues }) => `It depends on ${issues.join(', ')}, which must be resolved first.`,
  duplicate: ({ issues, detail }) => `It duplicates ${issues.join(', ')}. ${detail ?? ''}`.trim(),
  done: ({ detail }) => `The code already does it: ${detail}`,
  postponed: ({ detail }) => `Postponed: ${detail}`,
  'too-large': ({ detail }) => `Too large for one task: ${detail}`,
}

/** `canCall` is false while calls to the model keep failing. */
export function assess(built: BuiltConversation, canCall: boolean): Assessment {
  const last = built.commands.at(-1)
  if (last?.name === 'stop')
    return { conversation: built, status: 'paused', reason: `Paused by ${last.comment.author}.` }
  const overrule = overruleInForce(built)
  return overrule ? byOverrule(built, overrule, canCall) : byJudgement(giveTurns(applyOverrule(built)))
}

function byOverrule(built: BuiltConversation, { comment }: Command, canCall: boolean): Assessment {
  // Someone outside the team cannot overrule "not feasible", so first it must be known whether that is the verdict.
  const mayBeRefused = !built.team.isOnTeam(comment.author) && built.overrule?.id !== comment.id
  if (mayBeRefused && !hasSeenText(built)) return unjudged(giveTurns(built))

  // An answer typed just before the command must not be lost to an assumption, least of all the opposite one.
  const hasUnjudgedReply = (question: Question) =>
    isUndecided(question) && !hasSeenText(built) && latestText(built, question) !== undefined
  if (canCall && built.questions.some(hasUnjudgedReply)) return unjudged(giveTurns(built))
  const questions = built.questions.map((one) => (hasUnjudgedReply(one) ? { ...one, recommended: null } : one))

  const conversation = giveTurns(applyOverrule({ ...built, questions }))
  return conversation.questions.some(isUndecided)
    ? waiting(conversation)
    : readyOrAwaiting(conversation, comment.author)
}

function byJudgement(conversation: ConversationAt<'turnsGiven'>): Assessment {
  const { judgement, team, settings } = conversation
  if (team.assignedToAgent && settings.agents && team.agents.length === 0)
    return blocked(conversation, { reason: 'noAgent' })
  const issues = duplicatedIssues(conversation).map(({ key }) => key)
  if (issues.length > 0)
    return blocked(conversation, { reason: 'duplicate', issues, lead: team.reporter?.login ?? null })
  if (!judgement || !hasSeenText(conversation)) return unjudged(conversation)

  const block = blockInJudgement(conversation)
  if (block) {
    // The last answer may have removed the obstacle.
    const isCurrent = hasSeenAnswers(conversation) || conversation.questions.some(isUndecided)
    return isCurrent ? blocked(conversation, block) : unjudged(conversation)
  }

  const { conversation: asked, stoppedBy } = askNextQuestions(conversation)
  const stranded = team.lead ? [] : asked.questions.filter((question) => isUnanswerable(asked, question))
  if (stoppedBy || stranded.length > 0) {
    const [detail = null, ...items] = [...stranded, ...pendingPoints(asked)].map(({ question }) => question)
    return blocked(asked, { reason: stoppedBy ?? 'nobodyToAsk', detail, items })
  }
  if (asked.questions.some(isUndecided)) return waiting(asked)
  if (!hasSeenAnswers(conversation)) return unjudged(conversation)
  return hasLostQuestion(conversation)
    ? blocked(conversation, { reason: 'questionRemoved' })
    : readyOrAwaiting(conversation, null)
}

function blockInJudgement(conversation: Conversation): Block | undefined {
  const { obstacle = null, hold = null } = conversation.judgement ?? {}
  if (obstacle !== null) return { reason: 'infeasible', detail: obstacle }
  if (!hold || !holdApplies(conversation, hold)) return undefined
  return {
    reason: hold.reason,
    detail: hold.text,
    lead: hold.to,
    items: hold.items,
    issues: hold.issue ? [hold.issue] : [],
  }
}

/** The verdict stays until the model has spoken, unless it is known to be false by now. */
function unjudged(conversation: Conversation): Assessment {
  const standing = keptVerdict(conversation)?.post
  const isFalse =
    standing?.kind === 'ready'
      ? conversation.questions.some(isUndecided) || awaitedIssues(conversation).length > 0
      : standing?.reason === 'noAgent'
  return { conversation, status: 'unjudged', reason: 'Waiting for the model.', verdict: isFalse ? undefined : standing }
}

function waiting(conversation: Conversation): Assessment {
  const open = conversation.questions.filter(({ state }) => state === 'open')
  const awaited = open.map(({ addressee, number }) => `${addressee} (question ${number})`)
  return { conversation, status: 'waiting', reason: `Waiting for ${awaited.join(', ')}.` }
}

function blocked(conversation: Conversation, block: Block): Assessment {
  const verdict = blockedVerdict(conversation, block)
  return { conversation, status: 'blocked', reason: BLOCKED_BECAUSE[block.reason](verdict), verdict }
}

/** Nothing is left to ask, so the issue is ready unless it depends on another. */
function readyOrAwaiting(conversation: Conversation, overruledBy: string | null): Assessment {
  const { team, posted, questions } = conversation
  const issues = awaitedIssues(conversation).map(({ key }) => key)
  if (issues.length > 0)
    return blocked(conversation, { reason: 'dependency', issues, lead: team.reporter?.login ?? null })
  // A person's own clear issue needs no comment.
  const isWorthSaying = team.assignedToAgent || posted.size > 0 || questions.length > 0
  return {
    conversation,
    status: 'ready',
    reason: overruledBy ? `Declared ready by ${overruledBy}.` : 'It is feasible and reads one way.',
    verdict: isWorthSaying ? readyVerdict(conversation, overruledBy) : undefined,
  }
}
