import { bodyOf, type Conversation, isLost, mapQuestions, markOf } from './conversation.ts'
import type { Comment } from './issue.ts'
import type { Decision, Mark, Question } from './posts.ts'
import { samePoint } from './same-point.ts'
import { hashOf, holdsPassage, sameLogin } from './text.ts'

/** Where evidence was found. */
export type Finding = Pick<Decision, 'by' | 'source' | 'mark'>

export const sourceOf = ({ id, text }: Pick<Comment, 'id' | 'text'>) => ({ id, hash: hashOf(text) })

/** People's comments and the names of their files, since a screenshot can be an answer. */
const writings = ({ remarks, files }: Conversation): Comment[] => [
  ...files.map(({ id, name, author, created }) => ({ id, text: name, author, created, updated: created })),
  ...remarks,
]

/** Only what people write after this can change the question's state. */
export const lastWordOn = (question: Question): Mark => question.decision?.mark ?? question.asked

const inWriting = (found: Comment, { body }: Mark): Finding => ({
  by: found.author,
  source: sourceOf(found),
  mark: { at: found.updated, body },
})

const inBody = (now: Mark, since: Mark): Finding => ({
  by: null,
  source: null,
  mark: { ...now, at: Math.max(now.at, since.at) },
})

/** The last thing that people wrote after `since`, if they wrote anything. */
export function latestFinding(conversation: Conversation, since: Mark): Finding | undefined {
  const now = markOf(conversation)
  const found = writings(conversation).findLast(({ updated }) => updated > since.at)
  if (found) return inWriting(found, now)
  return now.body === since.body ? undefined : inBody(now, since)
}

/** Looks for a passage in what people wrote since the question's last word, the addressee's latest text first. */
export function findEvidence(conversation: Conversation, evidence: string, question: Question): Finding | undefined {
  const [since, now] = [lastWordOn(question), markOf(conversation)]
  const matches = writings(conversation).filter(
    ({ updated, text }) => updated > since.at && holdsPassage(text, evidence),
  )
  const found = matches.findLast(({ author }) => sameLogin(author, question.addressee)) ?? matches.at(-1)
  if (found) return inWriting(found, now)
  return now.body !== since.body && holdsPassage(bodyOf(conversation.issue), evidence) ? inBody(now, since) : undefined
}

/** Whether people wrote the passage at any time. */
export const wasWritten = ({ issue, remarks, numbers }: Conversation, passage: string): boolean =>
  [bodyOf(issue), ...[...remarks, ...numbers].map(({ text }) => text)].some((text) => holdsPassage(text, passage))

export function evidenceStands(conversation: Conversation, { source, evidence }: Decision): boolean {
  if (!source) return holdsPassage(bodyOf(conversation.issue), evidence)
  const holder = writings(conversation).find(({ id }) => id === source.id)
  return holder !== undefined && sourceOf(holder).hash === source.hash
}

export const reopened = (conversation: Conversation, question: Question): Question => ({
  ...question,
  state: isLost(conversation, question) ? 'deleted' : 'queued',
  decision: null,
})

/** An answer that is edited or deleted takes its decision with it, and so do the words that made a question moot. */
export const dropUnfoundedDecisions = (conversation: Conversation): Conversation =>
  mapQuestions(conversation, (question) => {
    const { state, decision, number } = question
    if (!decision || state === 'replaced' || evidenceStands(conversation, decision)) return question
    const askedAnew = conversation.questions.some((later) => later.number > number && samePoint(later, question))
    return askedAnew ? { ...question, state: 'replaced' } : reopened(conversation, question)
  })
