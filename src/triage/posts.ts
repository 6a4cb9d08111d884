// What the bot's comments say, apart from their wording. These values are stored in markers on users' issues and in
// their databases, so a field may be added, with a default, but never renamed or removed.
import { z } from 'zod'
import {
  Asked,
  JudgedInputs,
  Judgement,
  Overrule,
  Point,
  Question,
  RatedPoint,
  Recalled,
  Sources,
  Translation,
} from './records.ts'
import { RunNotice } from './run-notices.ts'

const text = z.string()
const texts = z.array(text)

const verdict = {
  /** Verdicts are counted per issue. */
  number: z.number(),
  language: text,
  overrule: Overrule.nullable(),
}

/** What the model could not read, and how many more such things there are than are named. */
const unread = { unread: texts, moreUnread: z.number().default(0) }

const Ready = z.object({
  kind: z.literal('ready'),
  ...verdict,
  ...unread,
  /** What the issue was when this was last confirmed. */
  basis: JudgedInputs,
  goal: text,
  acceptance: texts,
  files: texts.default([]),
  agent: text.nullable(),
  decisions: z.array(z.object({ number: z.number(), question: text, text, by: text.nullable() })),
  recalled: z.array(Recalled).default([]),
  /** All that the comment lists as assumed. `text` is null when the choice is left to whoever does the work. */
  assumptions: z.array(z.object({ question: text, text: text.nullable() })),
  /** The points that were too slight to ask about. */
  assumed: z.array(RatedPoint).default([]),
  /** Points that an overrule waived before they were asked. */
  waived: z.array(Point),
  overruledBy: text.nullable(),
  /** Questions whose comments are gone, so that this comment is enough to restore the conversation. */
  lost: z.array(Asked),
  /** The comment shows these in place of the recorded words that they translate. */
  translations: z.array(Translation).default([]),
  keywords: texts.default([]),
  sources: Sources.nullable().default(null),
  /** Whether the issue has been an agent's since this was posted. `states.ready` is set when that first holds. */
  handedOver: z.boolean().default(true),
})

const Blocked = z.object({
  kind: z.literal('blocked'),
  ...verdict,
  ...unread,
  reason: z.enum([
    ...['infeasible', 'noAgent', 'limit', 'nobodyToAsk', 'questionRemoved', 'dependency'],
    ...['done', 'duplicate', 'postponed', 'too-large'],
  ] as const),
  /** Who is told. For a hold, that may be someone other than the lead. */
  lead: text.nullable(),
  /** The obstacle, why the issue is held, or the first point that is still unclear. */
  detail: text.nullable(),
  /** The files that do it already, the parts to split it into, or the other points that are still unclear. */
  items: texts.default([]),
  /** The issues that it duplicates or waits for. */
  issues: texts.default([]),
  moreIssues: z.number().default(0),
  judgement: Judgement.nullable(),
})

const Superseded = z.object({ kind: z.literal('superseded'), ...verdict, was: z.enum(['ready', 'blocked']) })

const notice = { kind: z.literal('notice'), key: text, language: text }
const aboutQuestion = { ...notice, number: z.number(), question: text, options: texts, addressee: text }

const Notice = z.discriminatedUnion('about', [
  z.object({ ...aboutQuestion, about: z.literal('reminder') }),
  /** `disputedBy` is who spoke against the decision, if that is why the question is open again. */
  z.object({ ...aboutQuestion, about: z.literal('reopened'), disputedBy: text.nullable().default(null) }),
  z.object({ ...aboutQuestion, about: z.literal('escalation'), lead: text }),
  /** Tells `addressee` that their decision no longer stands. `by` is null for an edit of the issue's own text. */
  z.object({
    ...notice,
    about: z.literal('overturned'),
    number: z.number(),
    addressee: text,
    by: text.nullable(),
    how: z.enum(['replaced', 'disputed']),
  }),
  z.object({ ...notice, about: z.literal('failed'), lead: text }),
  /** The state of a question that an agent posted under its own login, whose comment the bot may not edit. */
  z.object({ ...notice, about: z.literal('record'), question: Question }),
  z.object({
    ...notice,
    about: z.literal('refused'),
    addressee: text,
    why: z.enum(['notOnTeam', 'notYourStop', 'notFeasible', 'notAlone']),
  }),
  /** `text` is null when the answer may rest on code that the person has no right to. */
  z.object({ ...notice, about: z.literal('response'), addressee: text, text: text.nullable(), sources: Sources }),
  /** Stands in place of a notice that repeated text which has been restricted since. */
  z.object({ ...notice, about: z.literal('removed') }),
  ...RunNotice.options,
])

export const Post = z.discriminatedUnion('kind', [Question, Ready, Blocked, Superseded, Notice])

/** What the database keeps of an issue. Losing it may cost a model call, and nothing else. */
export const SavedState = z.object({
  judgement: Judgement.nullable(),
  /** So that a deleted question or notice is not posted again, and a marker that an edit drops can be put back. */
  questions: z.array(Asked),
  /** A deletion has no time. So for each question that is gone, by number: how far people had written when that was seen. */
  goneAfter: z.record(text, z.number()).default({}),
  notices: z.record(text, z.number()),
  verdict: z
    .object({ post: z.discriminatedUnion('kind', [Ready, Blocked]), postedAt: z.number() })
    .nullable()
    .default(null),
  overrule: Overrule.nullable(),
  waived: z.array(Point),
  /** Stands in for `context` in a judgement or overrule that has none: the fields and links as first seen. */
  firstContext: text.nullable().default(null),
  /** Each login that the bot has had, so that a `stop` given to an earlier one still holds. */
  botLogins: texts.default([]),
  /** For each open question, by number: when its reminder is or was due, and whether the lead has been told. */
  reminders: z.record(text, z.object({ at: z.number(), escalated: z.boolean() })).default({}),
})

export type Post = z.infer<typeof Post>
export type Ready = z.infer<typeof Ready>
export type Blocked = z.infer<typeof Blocked>
export type Verdict = Ready | Blocked
export type Superseded = z.infer<typeof Superseded>
export type Notice = z.infer<typeof Notice>
export type SavedState = z.infer<typeof SavedState>

export const NOTHING_SAVED: SavedState = {
  judgement: null,
  questions: [],
  goneAfter: {},
  notices: {},
  verdict: null,
  overrule: null,
  waived: [],
  firstContext: null,
  botLogins: [],
  reminders: {},
}

/** An issue holds one comment per key. */
export function keyOf(post: Post): string {
  if (post.kind === 'notice') return post.key
  return `${post.kind === 'question' ? 'question' : 'verdict'}:${post.number}`
}
