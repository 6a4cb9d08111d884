import { bodyOf, type Conversation, isLost, mapQuestions, markOf } from './conversation.ts'
import type { Comment } from './issue.ts'
import type { Decision, Mark, Question } from './posts.ts'
import { hashOf, holdsPassage } from './text.ts'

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

export function changedSince(conversation: Conversation, mark: Mark): boolean {
  return markOf(conversation).body !== mark.body || writings(conversation).some(({ updated }) => updated > mark.at)
}

/** Looks for a passage in what people wrote after `since`, the addressee's latest text first. */
export function findEvidence(conversation: Conversation, evidence: string, question: Question): Finding | undefined {
  const [since, now] = [lastWordOn(question), markOf(conversation)]
  const matches = writings(conversation).filter(
    ({ updated, text }) => updated > since.at && holdsPassage(text, evidence),
  )
  const found = matches.findLast(({ author }) => author === question.addressee) ?? matches.at(-1)
  if (found) return { by: found.author, source: sourceOf(found), mark: { at: found.updated, body: now.body } }
  const inBody = now.body !== since.body && holdsPassage(bodyOf(conversation.issue), evidence)
  return inBody ? { by: null, source: null, mark: { ...now, at: Math.max(now.at, since.at) } } : undefined
}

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

/** An answer that is edited or deleted takes its decision with it. */
export const dropUnfoundedDecisions = (conversation: Conversation): Conversation =>
  mapQuestions(conversation, (question) =>
    question.state === 'decided' && question.decision && !evidenceStands(conversation, question.decision)
      ? reopened(conversation, question)
      : question,
  )
