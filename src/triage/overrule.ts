import type { Command } from './commands.ts'
import {
  type BuiltConversation,
  type Conversation,
  type ConversationAt,
  currentVerdict,
  lastCommand,
  timeAsked,
} from './conversation.ts'
import { textVersionOf } from './evidence.ts'
import { duplicatedIssues, grounds, groundsOf } from './holds.ts'
import { contextHashOf, fingerprintOf, isSameContext } from './judged-inputs.ts'
import { pendingPoints, pointOf } from './points.ts'
import { transition } from './question-states.ts'
import type { Overrule } from './records.ts'
import { hashOf } from './text.ts'

/** Like the fingerprint, but bound numbers and `recheck` count too. */
function hashOfAllWritten(conversation: Conversation): string {
  const numbers = conversation.numbers.map(({ id, text }) => [id, text])
  return hashOf(fingerprintOf(conversation), numbers, lastCommand(conversation, 'recheck')?.comment.id)
}

function lastReadyCommand(conversation: Conversation): Command | undefined {
  const command = lastCommand(conversation, 'ready', 'recheck')
  return command?.name === 'ready' ? command : undefined
}

/** The `ready` command that is in force: nobody has changed the issue since. */
export function overruleInForce(conversation: Conversation): Command | undefined {
  const command = lastReadyCommand(conversation)
  if (!command || textVersionOf(conversation).at >= command.comment.created) return undefined
  const { overrule } = conversation
  if (overrule?.id !== command.comment.id) return command
  // An edit of the description has no time of its own, so it shows only against what was seen with the command.
  const isUnchanged = overrule.seen === hashOfAllWritten(conversation) && isSameContext(conversation, overrule.context)
  return isUnchanged ? command : undefined
}

function recordOf(conversation: Conversation, { comment }: Command): Overrule {
  const verdict = currentVerdict(conversation)
  const isUnderHold = verdict?.post.kind === 'blocked' && verdict.created < comment.created
  const lifted = [
    ...(conversation.overrule?.grounds ?? []),
    ...(isUnderHold && verdict.post.kind === 'blocked' ? groundsOf(conversation, verdict.post) : []),
    ...(overruleInForce(conversation) ? duplicatedIssues(conversation).map(({ key }) => grounds.duplicate(key)) : []),
  ]
  return {
    id: comment.id,
    seen: hashOfAllWritten(conversation),
    context: contextHashOf(conversation.issue),
    grounds: [...new Set(lifted)],
  }
}

/** A `ready` command lifts the hold above it, and turns the questions before it into assumptions, the pending ones too. */
export function applyOverrule(built: BuiltConversation): ConversationAt<'overruleApplied'> {
  const conversation = { ...built, stage: 'overruleApplied' as const }
  const command = lastReadyCommand(conversation)
  if (!command) return { ...conversation, waived: [] }
  const isNew = conversation.overrule?.id !== command.comment.id
  const isInForce = overruleInForce(conversation) !== undefined
  if (!isNew && !isInForce) return conversation

  const unasked = isInForce ? pendingPoints(conversation).filter(({ replaces }) => replaces === null) : []
  return {
    ...conversation,
    overrule: isNew ? recordOf(conversation, command) : conversation.overrule,
    waived: [...conversation.waived, ...unasked.map(pointOf)],
    questions: conversation.questions.map((question) => {
      if (timeAsked(conversation, question) >= command.comment.created) return question
      // Where a decision is in dispute, the work assumes that, and not what the bot once recommended.
      return transition(question, 'overrule', question.overturned ? { recommended: question.overturned.option } : {})
    }),
  }
}
