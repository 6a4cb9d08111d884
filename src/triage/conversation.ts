import type { Command, Refusal } from './commands.ts'
import type { Attachment, Comment, Issue } from './issue.ts'
import type { Post, SavedState, Verdict } from './posts.ts'
import type { Judgement, Overrule, Point, Question } from './records.ts'
import type { Settings, Team } from './team.ts'

/** One of our comments, as it stands in the tracker. */
export type Posted<Kind extends Post = Post> = Comment & {
  post: Kind
  /** An edit has dropped its marker, and `post` comes from the database. */
  lostMarker?: boolean
}

/** The one value that each rule takes and returns. `questions` moves from what is posted to what should be. */
export interface Conversation {
  issue: Issue
  settings: Settings
  team: Team
  /** What the database held, so that the conversation can be built anew with another judgement. */
  saved: SavedState
  /** By key, oldest first. */
  posted: Map<string, Posted>
  /** Later comments with a key that is taken. */
  copies: Posted[]
  /** The keys of the verdict and the notices that repeat text which has been restricted since. */
  leakingKeys: string[]
  /** People's comments, less bare commands and bound numbers. */
  remarks: Comment[]
  /** People's replies that were bound as an option's number. */
  numbers: Comment[]
  files: Attachment[]
  /** The commands that are obeyed, oldest first. */
  commands: Command[]
  refusals: Refusal[]
  questions: Question[]
  /** When each question, by number, and each notice, by key, was posted, even if it has been deleted since. */
  askedAt: Map<number, number>
  noticedAt: Record<string, number>
  judgement: Judgement | null
  overrule: Overrule | null
  /** The points that a `ready` command turned into assumptions before they were asked. */
  waived: Point[]
}

/**
 * The rules run in this order. Each takes a conversation at one stage and returns it at the next, so that a wrong
 * order does not compile.
 */
export type Stage =
  | 'read'
  | 'restrictedRemoved'
  | 'evidenceChecked'
  | 'answersApplied'
  | 'reactionsBound'
  | 'built'
  | 'overruleApplied'
  | 'turnsGiven'

export type ConversationAt<At extends Stage> = Conversation & { stage: At }

/** What has been said and settled so far. This is what the model is shown, and what `decide` starts from. */
export type BuiltConversation = ConversationAt<'built'>

export const postsOf = <Kind extends Post['kind']>({ posted }: Pick<Conversation, 'posted'>, ...kinds: Kind[]) =>
  [...posted.values()].filter((comment): comment is Posted<Extract<Post, { kind: Kind }>> =>
    kinds.includes(comment.post.kind as Kind),
  )

/** The `ready` or `blocked` comment that has not been superseded. */
export const currentVerdict = (conversation: Pick<Conversation, 'posted'>): Posted<Verdict> | undefined =>
  postsOf(conversation, 'ready', 'blocked').at(-1)

export const lastCommand = ({ commands }: Conversation, ...names: Command['name'][]): Command | undefined =>
  commands.findLast(({ name }) => names.includes(name))

/** If the database is lost, a notice may be all that is left of a deleted question. It must not pass for a new one's. */
export function nextQuestionNumber(conversation: Conversation): number {
  const inNotices = postsOf(conversation, 'notice').flatMap(({ post }) => ('number' in post ? post.number : []))
  return Math.max(0, ...conversation.questions.map(({ number }) => number), ...inNotices) + 1
}

export const commentOf = ({ posted }: Conversation, { number }: Question): Posted | undefined =>
  posted.get(`question:${number}`)

/** Whether the question's comment was posted and then deleted. */
export const isDeleted = (conversation: Conversation, question: Question): boolean =>
  conversation.askedAt.has(question.number) && !commentOf(conversation, question)

export const isRestricted = (conversation: Conversation, question: Question): boolean =>
  commentOf(conversation, question)?.restricted === true

/** When the question was posted. One that is not posted yet comes after everything. */
export const timeAsked = ({ askedAt }: Conversation, { number }: Question): number =>
  askedAt.get(number) ?? Number.POSITIVE_INFINITY

/** Whether an agent has finished or given up on the issue at least once. */
export const hasRunEnded = (conversation: Conversation): boolean =>
  postsOf(conversation, 'notice').some(({ post }) => 'verdict' in post)
