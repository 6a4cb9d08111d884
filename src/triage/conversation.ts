import type { Command } from './commands.ts'
import type { Attachment, Comment, Issue } from './issue.ts'
import {
  type Basis,
  type Blocked,
  isUndecided,
  type Judgement,
  type Mark,
  type Overrule,
  type Point,
  type Post,
  type Question,
  type Ready,
  type SavedState,
} from './posts.ts'
import { type Settings, type Team, teamHash } from './team.ts'
import { hashOf } from './text.ts'

/** One of our comments, as it stands in the tracker. */
export type Posted<Kind extends Post = Post> = Comment & { post: Kind }

/** The one value that each rule takes and returns. `questions` moves from what is to what should be. */
export interface Conversation {
  issue: Issue
  settings: Settings
  team: Team
  /** By key, oldest first. */
  posted: Map<string, Posted>
  /** Later comments with a key that is taken. */
  copies: Posted[]
  /** People's comments, less bare commands and bound numbers. */
  remarks: Comment[]
  /** People's replies that were bound as an option's number. */
  numbers: Comment[]
  files: Attachment[]
  commands: Command[]
  questions: Question[]
  /** What the database held, so that the conversation can be worked out anew with another judgement. */
  memory: SavedState
  /** When each question, by number, and each notice, by key, was posted, even if it has been deleted since. */
  askedAt: Map<number, number>
  noticedAt: Record<string, number>
  judgement: Judgement | null
  overrule: Overrule | null
  waived: Point[]
}

export const postsOf = <Kind extends Post['kind']>({ posted }: Pick<Conversation, 'posted'>, ...kinds: Kind[]) =>
  [...posted.values()].filter((comment): comment is Posted<Extract<Post, { kind: Kind }>> =>
    kinds.includes(comment.post.kind as Kind),
  )

export const currentVerdict = (conversation: Pick<Conversation, 'posted'>): Posted<Ready | Blocked> | undefined =>
  postsOf(conversation, 'ready', 'blocked').at(-1)

export const lastCommand = ({ commands }: Conversation, ...names: Command['name'][]): Command | undefined =>
  commands.findLast(({ name }) => names.includes(name))

export const lastNumber = ({ questions }: Conversation): number => Math.max(0, ...questions.map(({ number }) => number))

/** Whether the question's comment was posted and then deleted. */
export const isLost = ({ posted, askedAt }: Conversation, { number }: Question): boolean =>
  askedAt.has(number) && !posted.has(`question:${number}`)

export const isHidden = ({ posted }: Conversation, { number }: Question): boolean =>
  posted.get(`question:${number}`)?.restricted === true

export const mapQuestions = (conversation: Conversation, change: (question: Question) => Question): Conversation => ({
  ...conversation,
  questions: conversation.questions.map(change),
})

export const bodyOf = ({ summary, description }: Issue): string => `${summary}\n${description}`

/** How far people have written. */
export function markOf({ issue, remarks, numbers, files }: Conversation): Mark {
  const times = [...remarks, ...numbers].map(({ updated }) => updated).concat(files.map(({ created }) => created))
  return { at: times.reduce((latest, at) => Math.max(latest, at), 0), body: hashOf(bodyOf(issue)) }
}

/** Hiding a question counts as a change, so that the judgement that holds its words is not used again. */
export const fingerprintOf = (conversation: Conversation): string =>
  hashOf(
    bodyOf(conversation.issue),
    conversation.remarks.map(({ id, text }) => [id, text]),
    conversation.files.map(({ id }) => id).sort(),
    conversation.questions.filter((question) => isHidden(conversation, question)).map(({ number }) => number),
  )

/** Like the fingerprint, but bound numbers and `recheck` count too. */
export const allWritten = (conversation: Conversation): string =>
  hashOf(
    fingerprintOf(conversation),
    conversation.numbers.map(({ id, text }) => [id, text]),
    lastCommand(conversation, 'recheck')?.comment.id,
  )

/** What a judgement must have seen to be the last word. */
export function basisOf(conversation: Conversation): Basis {
  const { questions, settings, issue } = conversation
  const closed = questions.filter((question) => !isUndecided(question))
  return {
    fingerprint: fingerprintOf(conversation),
    settled: hashOf(closed.map(({ number, state, decision }) => [number, state, decision?.text])),
    recheck: lastCommand(conversation, 'recheck')?.comment.id ?? null,
    team: teamHash(settings, issue.project),
  }
}
