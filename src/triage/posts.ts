// What the bot's comments say, apart from their wording. These values are stored in markers on users' issues and in
// their databases, so a field may be added, with a default, but never renamed or removed.
import { z } from 'zod'
import { RunNotice } from './run-notices.ts'

const text = z.string()
const texts = z.array(text)

/** How far people had written: the time of their latest comment or file, and a hash of summary and description. */
const Mark = z.object({ at: z.number(), body: text })

const Point = z.object({
  quote: text.nullable(),
  question: text,
  options: texts,
  recommended: z.number().nullable(),
  addressee: text,
})

const Decision = z.object({
  text,
  /** Null when the answer is in the description, whose editor the tracker does not name. */
  by: text.nullable(),
  option: z.number().nullable(),
  evidence: text,
  /** The comment or file that holds the evidence; null for the summary and description. */
  source: z.object({ id: text, hash: text }).nullable(),
  /** Only what people write after this can correct it. */
  mark: Mark,
  answeredAt: z.number(),
  byNumber: z.boolean(),
})

const Question = Point.extend({
  kind: z.literal('question'),
  number: z.number(),
  language: text,
  unread: texts,
  /** Only what people write after this can answer it. */
  asked: Mark,
  /** How many times it was opened again. */
  round: z.number(),
  /**
   * `queued` is undecided, but waits behind its addressee's open question. `replaced` was asked anew, `moot` needs no
   * answer, `overruled` was waived by a person, and `deleted` lost its comment while undecided.
   */
  state: z.enum(['open', 'queued', 'decided', 'replaced', 'moot', 'overruled', 'deleted']),
  decision: Decision.nullable(),
  /** For a question that an agent raised: its words in the plan, before they were translated. */
  origin: text.optional(),
})

const Asked = z.object({ post: Question, postedAt: z.number() })

/** What a judgement saw. */
const Basis = z.object({ fingerprint: text, settled: text, recheck: text.nullable(), team: text })

const Answer = z.object({
  question: z.number(),
  state: z.enum(['open', 'decided', 'replaced', 'moot']),
  decision: Decision,
})

const Judgement = z.object({
  basis: Basis,
  goal: text,
  acceptance: texts,
  /** Null when the issue is feasible. */
  obstacle: text.nullable(),
  agent: text.nullable(),
  answers: z.array(Answer),
  points: z.array(Point.extend({ risk: z.number(), independent: z.boolean() })),
  unread: texts,
})

/** A `ready` command, and a hash of all that people had written when it was first seen. */
const Overrule = z.object({ id: text, seen: text })

const verdict = {
  /** Verdicts are counted per issue. */
  number: z.number(),
  language: text,
  overrule: Overrule.nullable(),
}

const Ready = z.object({
  kind: z.literal('ready'),
  ...verdict,
  /** What the issue was when this was last confirmed. */
  basis: Basis,
  goal: text,
  acceptance: texts,
  agent: text.nullable(),
  decisions: z.array(z.object({ number: z.number(), question: text, text, by: text.nullable() })),
  /** `text` is null when the choice is left to whoever does the work. */
  assumptions: z.array(z.object({ question: text, text: text.nullable() })),
  overruledBy: text.nullable(),
  /** Questions whose comments are gone, so that this comment is enough to restore the conversation. */
  lost: z.array(Asked),
  /** Points that an overrule waived before they were asked. */
  waived: z.array(Point),
  unread: texts,
})

const Blocked = z.object({
  kind: z.literal('blocked'),
  ...verdict,
  reason: z.enum(['infeasible', 'noAgent', 'limit']),
  lead: text.nullable(),
  /** The obstacle, or the question that the limit held back. */
  detail: text.nullable(),
  judgement: Judgement.nullable(),
  unread: texts,
})

const Superseded = z.object({ kind: z.literal('superseded'), ...verdict, was: z.enum(['ready', 'blocked']) })

const notice = { kind: z.literal('notice'), key: text, language: text }
const aboutQuestion = { ...notice, number: z.number(), question: text, options: texts, addressee: text }

const Notice = z.discriminatedUnion('about', [
  z.object({ ...aboutQuestion, about: z.literal('reminder') }),
  z.object({ ...aboutQuestion, about: z.literal('reopened') }),
  z.object({ ...aboutQuestion, about: z.literal('escalation'), lead: text }),
  z.object({ ...notice, about: z.literal('failed'), lead: text }),
  /** The state of a question that an agent posted under its own login, whose comment the bot may not edit. */
  z.object({ ...notice, about: z.literal('record'), question: Question }),
  ...RunNotice.options,
])

export const Post = z.discriminatedUnion('kind', [Question, Ready, Blocked, Superseded, Notice])

/** What the database keeps of an issue. Losing it may cost a model call, and nothing else. */
export const SavedState = z.object({
  judgement: Judgement.nullable(),
  /** So that a deleted question or notice is not posted again. */
  questions: z.array(Asked),
  notices: z.record(text, z.number()),
  overrule: Overrule.nullable(),
  waived: z.array(Point),
})

export type Post = z.infer<typeof Post>
export type Mark = z.infer<typeof Mark>
export type Point = z.infer<typeof Point>
export type Decision = z.infer<typeof Decision>
export type Question = z.infer<typeof Question>
export type Basis = z.infer<typeof Basis>
export type Answer = z.infer<typeof Answer>
export type Judgement = z.infer<typeof Judgement>
export type Overrule = z.infer<typeof Overrule>
export type Ready = z.infer<typeof Ready>
export type Blocked = z.infer<typeof Blocked>
export type Superseded = z.infer<typeof Superseded>
export type Notice = z.infer<typeof Notice>
export type SavedState = z.infer<typeof SavedState>

export const NOTHING_SAVED: SavedState = { judgement: null, questions: [], notices: {}, overrule: null, waived: [] }

/** An issue holds one comment per key. */
export function keyOf(post: Post): string {
  if (post.kind === 'notice') return post.key
  return `${post.kind === 'question' ? 'question' : 'verdict'}:${post.number}`
}

export const isUndecided = ({ state }: Question): boolean => state === 'open' || state === 'queued'

export const pointOf = ({ quote, question, options, recommended, addressee }: Point): Point => ({
  quote,
  question,
  options,
  recommended,
  addressee,
})
