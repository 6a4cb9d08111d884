// Questions, decisions and judgements, as markers and the database store them. A field may be added, with a default,
// but never renamed or removed.
import { z } from 'zod'

const text = z.string()
const texts = z.array(text)
const orNull = <Type extends z.ZodType>(type: Type) => type.nullable().default(null)

/** How far people had written: the time of their latest comment or file, and a hash of the issue's own text. */
export const TextVersion = z.object({ at: z.number(), body: text })

/** Ids of the comments, files, fields, issues and articles whose words a text repeats. See `sources.ts`. */
export const Sources = texts

/** Something in an issue that can be read in more than one way. */
export const Point = z.object({
  quote: text.nullable(),
  question: text,
  options: texts,
  recommended: z.number().nullable(),
  addressee: text,
  /** How it works today, by the code. */
  today: orNull(text),
  /** Null where they were not recorded, as for an agent's question. */
  sources: orNull(z.object({ quote: Sources, wording: Sources })),
})

export const RatedPoint = Point.extend({
  risk: z.number(),
  independent: z.boolean(),
  /** What is done about it, by the thresholds at the time of the call. Null where that was not recorded. */
  tier: orNull(z.enum(['ask', 'assume', 'drop'])),
  /** The number of the question that this puts another way, or to someone else. */
  replaces: orNull(z.number()),
})

export const Decision = z.object({
  text,
  /** Null when the answer is in the issue's own text, whose editor the tracker does not name. */
  by: text.nullable(),
  option: z.number().nullable(),
  evidence: text,
  /** The comment, file or reaction that holds the evidence; null for the issue's own text. */
  source: z.object({ id: text, hash: text }).nullable(),
  /** Only what people write after this can correct it. */
  mark: TextVersion,
  answeredAt: z.number(),
  /** Whether an option was picked with a number or a reaction, so that no model read it. */
  byNumber: z.boolean(),
  sources: Sources.default([]),
})

/** Someone's decision was replaced or disputed by someone else. `id` tells one such time from the next, and `option` is what they had chosen. */
const Overturning = z.object({ id: text, whose: text, by: text.nullable(), option: z.number().nullable() })

export const QuestionState = z.enum(['open', 'queued', 'decided', 'replaced', 'moot', 'overruled', 'deleted'])

export const Question = Point.extend({
  kind: z.literal('question'),
  number: z.number(),
  language: text,
  /** The addressee's account, which outlives a change of login. */
  addresseeId: orNull(text),
  /** Lines to list below the question, such as the steps of a plan to approve. */
  details: texts.default([]),
  unread: texts,
  moreUnread: z.number().default(0),
  /** Only what people write after this can answer it. */
  asked: TextVersion,
  /** How many times it was opened again. */
  round: z.number(),
  /** `question-states.ts` says what each state means. */
  state: QuestionState,
  decision: Decision.nullable(),
  /** The last time that this happened to it. */
  overturned: orNull(Overturning),
  replacedBy: orNull(z.number()),
  /** Reactions have no time, so each one that was taken as an answer is noted, and is not taken twice. */
  usedReactions: texts.default([]),
  /** Whether its words were removed, because they repeated text that has been restricted since. */
  removed: z.boolean().default(false),
  /** When that happened, if the question was undecided then. Nobody has answered it, so it still bars `ready`. */
  lostAt: orNull(z.number()),
  /** For a question that an agent raised: its words in the plan, before they were translated. */
  origin: text.optional(),
})

export const Asked = z.object({ post: Question, postedAt: z.number() })

/** What the model had seen when it judged, as hashes. `judged-inputs.ts` works them out. */
export const JudgedInputs = z.object({
  /** The summary, the description, and people's comments and files. */
  fingerprint: text,
  /** Text fields and links. Null where they were not recorded. */
  context: orNull(text),
  /** The questions that were closed, and how. */
  settled: text,
  /** The id of the last `recheck` command. */
  recheck: text.nullable(),
  /** The team and the agents. A `ready` comment leaves it out, since no change of team undoes one. */
  team: text.optional(),
  /** The numbers of the questions whose words had been removed. Null where they were not recorded. */
  removed: orNull(z.array(z.number())),
  /** Whether the code was kept from the model, because the issue was a guest's and not yet an agent's. */
  codeWithheld: z.boolean().default(false),
  /** Whether it was shown code that lacked the work of an unresolved dependency. */
  codeAwaited: z.boolean().default(false),
})

/** What people's words did to a posted question, by the model's reading and after the guards. */
export const Answer = z.object({
  question: z.number(),
  state: z.enum(['open', 'decided', 'replaced', 'moot']),
  decision: Decision,
  // The question's comment may not show yet what the model saw: a pick by number or reaction that this answer overturns.
  overturned: orNull(Overturning),
  usedReactions: texts.default([]),
})

/** Why work should not start, though it is feasible. */
export const Hold = z.object({
  reason: z.enum(['done', 'duplicate', 'postponed', 'too-large']),
  text,
  /** Who is told. */
  to: text.nullable(),
  /** For `duplicate`, the older issue. */
  issue: text.nullable(),
  /** For `done`, the files; for `too-large`, the parts. */
  items: texts,
  /** Names what the hold rests on, so that one which was overruled is known when it comes again. */
  ground: text,
})

/** A decision that was made on another issue, and settles a point of this one. */
export const Recalled = z.object({
  issue: text,
  number: z.number(),
  question: text,
  text,
  by: text.nullable(),
})

/** A question and its outcome in the reporter's language. `of` is the `translationKey` of the recorded words. */
export const Translation = z.object({ of: text, question: text, text })

/** What the model was shown of the code. `looks` holds one list of items for each `look`. */
export const CodeRead = z.object({
  commits: z.array(z.object({ repository: text, commit: text })),
  files: texts,
  looks: z.array(texts),
})

export const Judgement = z.object({
  /** Null when no call stands behind it, as when it is read back from a `ready` comment that a person ordered. */
  basis: JudgedInputs.nullable(),
  goal: text,
  acceptance: texts,
  files: texts.default([]),
  /** Null when the issue is feasible. */
  obstacle: text.nullable(),
  hold: orNull(Hold),
  agent: text.nullable(),
  answers: z.array(Answer),
  points: z.array(RatedPoint),
  /** The reply to something that a person asked the bot in the comment `commentId`. */
  response: orNull(z.object({ commentId: text, to: text, text: text.nullable(), sources: Sources })),
  recalled: z.array(Recalled).default([]),
  translations: z.array(Translation).default([]),
  /** Words by which the issue's decisions are found, in each of the team's languages. */
  keywords: texts.default([]),
  code: orNull(CodeRead),
  unread: texts,
  moreUnread: z.number().default(0),
  /** Null where they were not recorded. */
  sources: orNull(Sources),
  /** All that the model was shown when it wrote the goal, which may put any of it in other words. No marker holds this. */
  seen: Sources.default([]),
})

export const Overrule = z.object({
  /** The comment with the `ready` command. */
  id: text,
  /** Hashes of all that people had written, and of the text fields and links, when the command was first seen. */
  seen: text,
  context: orNull(text),
  /** The grounds of every hold that a `ready` command has lifted on this issue. */
  grounds: texts.default([]),
})

export type TextVersion = z.infer<typeof TextVersion>
export type Point = z.infer<typeof Point>
export type RatedPoint = z.infer<typeof RatedPoint>
export type Decision = z.infer<typeof Decision>
export type QuestionState = z.infer<typeof QuestionState>
export type Question = z.infer<typeof Question>
export type JudgedInputs = z.infer<typeof JudgedInputs>
export type Answer = z.infer<typeof Answer>
export type Hold = z.infer<typeof Hold>
export type Recalled = z.infer<typeof Recalled>
export type Translation = z.infer<typeof Translation>
export type CodeRead = z.infer<typeof CodeRead>
export type Judgement = z.infer<typeof Judgement>
export type Overrule = z.infer<typeof Overrule>

/** What stands in a list of unread things for those that have no name of their own. Comments put them into words. */
export const UNREAD = {
  similarIssues: '(similar issues)',
  earlierDecisions: '(earlier decisions)',
  repository: '(repository) ',
}
