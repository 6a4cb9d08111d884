import { type Conversation, type ConversationAt, commentOf, isDeleted } from './conversation.ts'
import { bodyOf, type Comment, type Reaction } from './issue.ts'
import { ownWords } from './own-words.ts'
import { transition } from './question-states.ts'
import type { Decision, Question, TextVersion } from './records.ts'
import { anyRestricted } from './remove-restricted.ts'
import { samePoint } from './same-point.ts'
import { hashOf, holdsPassage, sameLogin } from './text.ts'

/** Who wrote something, where, and how far people had written by then. */
export type Finding = Pick<Decision, 'by' | 'source' | 'mark'>

export const sourceOf = ({ id, text }: Pick<Comment, 'id' | 'text'>) => ({ id, hash: hashOf(text) })

/** How far people have written. */
export function textVersionOf({ issue, remarks, numbers, files }: Conversation): TextVersion {
  const times = [...[...remarks, ...numbers].map(({ updated }) => updated), ...files.map(({ created }) => created)]
  return { at: times.reduce((latest, at) => Math.max(latest, at), 0), body: hashOf(bodyOf(issue)) }
}

/** People's comments and the names of their files, since a screenshot can be an answer. */
const writings = ({ remarks, files }: Conversation): Comment[] => [
  ...files.map(({ id, name, author, created }) => ({ id, text: name, author, created, updated: created })),
  ...remarks,
]

/** Only what people write after this can change the question's state. */
export const answerableAfter = (question: Question): TextVersion => question.decision?.mark ?? question.asked

const inWriting = (found: Comment, now: TextVersion): Finding => ({
  by: found.author,
  source: sourceOf(found),
  mark: { at: found.updated, body: now.body },
})

const inBody = (now: TextVersion, since: TextVersion): Finding => ({
  by: null,
  source: null,
  mark: { at: Math.max(now.at, since.at), body: now.body },
})

/** The last thing that people wrote which could answer the question or correct it, if they wrote anything. */
export function latestText(conversation: Conversation, question: Question): Finding | undefined {
  const [since, now] = [answerableAfter(question), textVersionOf(conversation)]
  const found = writings(conversation).findLast(({ updated }) => updated > since.at)
  if (found) return inWriting(found, now)
  return now.body === since.body ? undefined : inBody(now, since)
}

/** Looks for a passage in people's own words since the question could last change. Those with most say come first. */
export function findEvidence(conversation: Conversation, evidence: string, question: Question): Finding | undefined {
  const [since, now] = [answerableAfter(question), textVersionOf(conversation)]
  const matches = writings(conversation).filter(
    ({ updated, text }) => updated > since.at && holdsPassage(ownWords(text), evidence),
  )
  const found =
    matches.findLast(({ author }) => sameLogin(author, question.addressee)) ??
    matches.findLast(({ author }) => conversation.team.isOnTeam(author)) ??
    matches.at(-1)
  if (found) return inWriting(found, now)
  const isInEditedBody = now.body !== since.body && holdsPassage(ownWords(bodyOf(conversation.issue)), evidence)
  return isInEditedBody ? inBody(now, since) : undefined
}

/** Whether the passage stands anywhere in what people wrote, their quotations too. */
export const wasWritten = ({ issue, remarks, numbers }: Conversation, passage: string): boolean =>
  [bodyOf(issue), ...[...remarks, ...numbers].map(({ text }) => text)].some((text) => holdsPassage(text, passage))

export const reactionsOn = (comments: Iterable<Comment>): Reaction[] =>
  [...comments].flatMap(({ reactions = [] }) => reactions)

/** Whether the words or the reaction behind a decision are still there, unchanged and open to all. */
export function evidenceStands(conversation: Conversation, { source, evidence, sources }: Decision): boolean {
  if (anyRestricted(conversation, sources)) return false
  if (!source) return holdsPassage(bodyOf(conversation.issue), evidence)
  const reactions = reactionsOn(conversation.posted.values()).map(({ id, name }) => ({ id, text: name }))
  const holder = [...writings(conversation), ...reactions].find(({ id }) => id === source.id)
  return holder !== undefined && sourceOf(holder).hash === source.hash
}

/** A question whose comment is gone cannot be put again. */
export function reopen(conversation: Conversation, question: Question, changes: Partial<Question> = {}): Question {
  // A reaction that was put on the question while words had decided it agreed with those words.
  const wasReaction = question.usedReactions.some((id) => id === question.decision?.source?.id)
  const standing = question.decision && !wasReaction ? (commentOf(conversation, question)?.reactions ?? []) : []
  const usedReactions = [
    ...new Set([...(changes.usedReactions ?? question.usedReactions), ...standing.map(({ id }) => id)]),
  ]
  const reopened = transition(question, 'reopen', { ...changes, usedReactions, decision: null, replacedBy: null })
  return isDeleted(conversation, question) ? transition(reopened, 'deleteComment') : reopened
}

/** An answer that is edited, deleted or restricted takes its decision with it, as do the words that made a question moot. */
export function checkEvidence(conversation: ConversationAt<'restrictedRemoved'>): ConversationAt<'evidenceChecked'> {
  function checked(question: Question): Question {
    const { state, decision, number, replacedBy } = question
    // A question is closed before the one in its place is posted, and a crash may fall in between.
    if (replacedBy !== null && !question.removed && !conversation.askedAt.has(replacedBy))
      return reopen(conversation, question)
    if (!decision || evidenceStands(conversation, decision)) return question
    const isAskedAgain = conversation.questions.some((later) => later.number > number && samePoint(later, question))
    if (state === 'replaced' || isAskedAgain) return transition({ ...question, decision: null }, 'replace')
    return reopen(conversation, question)
  }
  return { ...conversation, stage: 'evidenceChecked', questions: conversation.questions.map(checked) }
}
