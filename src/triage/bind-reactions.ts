import { isUnrecorded, numberRepliesTo, pickOption } from './bind-numbers.ts'
import { type Conversation, type ConversationAt, postsOf } from './conversation.ts'
import { answerableAfter, reactionsOn, sourceOf } from './evidence.ts'
import type { Reaction } from './issue.ts'
import { isUndecided } from './question-states.ts'
import type { Question } from './records.ts'
import { sameLogin } from './text.ts'

const NUMBERS = ['one', 'two', 'three', 'four']
const APPROVALS = ['thumbs-up', 'plus-one']

/** Decides the questions whose addressees picked an option with a reaction. */
export function bindReactions(conversation: ConversationAt<'answersApplied'>): ConversationAt<'reactionsBound'> {
  const questions = conversation.questions.map((question) => withReaction(conversation, question))
  return { ...conversation, stage: 'reactionsBound', questions }
}

function optionOf({ name }: Reaction, { options, recommended }: Question): number | null {
  if (APPROVALS.includes(name)) return recommended
  const number = NUMBERS.indexOf(name) + 1
  return number >= 1 && number <= options.length ? number : null
}

function withReaction(conversation: Conversation, question: Question): Question {
  const { number, addressee, usedReactions, decision } = question
  // A reminder repeats the question and its options, but does not show which one is recommended.
  const onNotices = reactionsOn(
    postsOf(conversation, 'notice').filter(({ post }) => 'options' in post && post.number === number),
  ).filter(({ name }) => NUMBERS.includes(name))
  const onQuestion = reactionsOn(postsOf(conversation, 'question').filter(({ post }) => post.number === number))
  const fresh = [...onQuestion, ...onNotices].filter(
    (reaction) =>
      sameLogin(reaction.author, addressee) &&
      !usedReactions.includes(reaction.id) &&
      optionOf(reaction, question) !== null,
  )
  const [reaction] = fresh
  // Nothing can rest on a reaction to a question that was closed with no answer, so there is nothing to note.
  const isClosedUnanswered = !isUndecided(question) && !decision
  if (!reaction || isClosedUnanswered) return question

  // On a question that words have decided, a thumbs-up says "you understood me", and not "take the recommendation".
  const isPickedByReaction = decision?.source && usedReactions.includes(decision.source.id)
  // Which came first cannot be told, and a typed number is the more deliberate.
  const hasTypedNumber = numberRepliesTo(conversation, question).some(isUnrecorded)
  const canPick = (isUndecided(question) && !hasTypedNumber) || (isPickedByReaction && NUMBERS.includes(reaction.name))
  const used = { ...question, usedReactions: [...usedReactions, ...fresh.map(({ id }) => id)] }
  if (!canPick) return used

  const option = optionOf(reaction, question)
  if (option === null || fresh.some((other) => optionOf(other, question) !== option)) return question
  return pickOption(used, option, {
    by: reaction.author,
    source: sourceOf({ id: reaction.id, text: reaction.name }),
    // A reaction has no time, so any words since the question may still correct it.
    mark: answerableAfter(question),
    answeredAt: conversation.issue.readAt,
  })
}
