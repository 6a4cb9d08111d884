import type { Command } from './commands.ts'
import { allWritten, type Conversation, lastCommand, mapQuestions, markOf } from './conversation.ts'
import { pendingPoints } from './held.ts'
import { isUndecided, pointOf } from './posts.ts'

/** The `ready` command that holds now: nobody has written anything since. */
export function holdingOverrule(conversation: Conversation): Command | undefined {
  const command = lastCommand(conversation, 'ready', 'recheck')
  if (command?.name !== 'ready') return undefined
  const { overrule } = conversation
  // An edit of the description has no time of its own, so it shows only against what was seen with the command.
  const unchanged = overrule?.id !== command.comment.id || overrule.seen === allWritten(conversation)
  return unchanged && markOf(conversation).at < command.comment.created ? command : undefined
}

/** A `ready` command turns the questions before it into assumptions, the held ones too. */
export function applyOverrule(conversation: Conversation): Conversation {
  const command = lastCommand(conversation, 'ready', 'recheck')
  if (command?.name !== 'ready') return { ...conversation, waived: [] }
  const { id, created } = command.comment
  const isNew = conversation.overrule?.id !== id
  if (!isNew && !holdingOverrule(conversation)) return conversation

  const overrule = isNew ? { id, seen: allWritten(conversation) } : conversation.overrule
  const waived = [
    ...conversation.waived,
    ...(holdingOverrule(conversation) ? pendingPoints(conversation).map(pointOf) : []),
  ]
  return mapQuestions({ ...conversation, overrule, waived }, (question) =>
    isUndecided(question) && (conversation.askedAt.get(question.number) ?? Infinity) < created
      ? { ...question, state: 'overruled' }
      : question,
  )
}
