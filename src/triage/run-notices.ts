// What a worker says about a run. These values are stored in markers, so a field may be added, as an optional one, but
// never renamed or removed.
import { z } from 'zod'

const text = z.string()
const texts = z.array(text)

/** The start of a long list, and how many items are left out. */
const ShortList = z.object({ items: texts, more: z.number() })

/** What a reviewer needs to know of finished work. */
export const WorkReport = z.object({
  summary: text,
  base: z.object({ name: text, commit: text }),
  commit: text,
  files: ShortList,
  /** Each "done when" line, and each decision that the review could not confirm. `doubt` is null for one that is met. */
  requirements: z.array(z.object({ text, doubt: z.object({ why: text.nullable() }).nullable() })),
  testsWithLostLines: ShortList,
  unreviewed: ShortList,
  agentSays: ShortList,
  /** A repeated run may find nothing to change. */
  isUnchanged: z.boolean(),
})

/** Why a run could not finish, in a form that can be worded in any language. */
export const StopReason = z.object({
  cause: z.enum([
    ...(['agent', 'empty', 'scope', 'secret', 'submodule', 'checks', 'unmet'] as const),
    ...(['setup', 'deliver', 'conflict', 'question', 'error'] as const),
  ]),
  /** Paths or commands. */
  names: ShortList,
  /** What a program printed, or a model said. */
  quotes: texts,
})

const aboutRun = { kind: z.literal('notice'), key: text, language: text, agent: text, branch: text }
const aboutEnd = {
  ...aboutRun,
  reporter: text.nullable(),
  /** Who asked for a change to finished work, if that was not the reporter. */
  askedBy: text.optional(),
  /** Names the `ready` comment and the `recheck` that the run worked to. */
  verdict: text,
  /** The checks that failed before the agent started. */
  failedBefore: texts.optional(),
}

export const RunNotice = z.discriminatedUnion('about', [
  /** `worker` names a checkout. */
  z.object({ ...aboutRun, about: z.literal('claimed'), run: z.number(), worker: text }),
  z.object({ ...aboutRun, about: z.literal('interrupted'), by: z.enum(['stop', 'resolved', 'withdrawn']) }),
  z.object({
    ...aboutEnd,
    about: z.literal('finished'),
    checks: texts,
    report: WorkReport.optional(),
    /** Absent when the agent has no `deliver` commands. */
    delivery: z.object({ url: text.nullable() }).optional(),
  }),
  /** `blocker` is in English, for the worker's log and the next agent. */
  z.object({ ...aboutEnd, about: z.literal('stopped'), blocker: text, reason: StopReason.optional() }),
])

/** The parts of a closing comment that an agent, a model or a program wrote, and that may repeat the issue's words. */
export function issueTextOf(post: RunNotice): string[] {
  if (post.about === 'stopped') return [post.blocker, ...(post.reason?.quotes ?? [])]
  if (post.about !== 'finished' || !post.report) return []
  const { summary, agentSays, requirements } = post.report
  return [summary, ...agentSays.items, ...requirements.flatMap(({ text, doubt }) => [text, doubt?.why ?? ''])]
}

/** A closing comment without the parts that repeat the issue's words, for when some of those have been restricted. */
export function withoutIssueText(post: RunNotice): RunNotice {
  if (post.about === 'finished') return { ...post, report: undefined }
  if (post.about !== 'stopped') return post
  return { ...post, blocker: '…', reason: post.reason && { ...post.reason, quotes: [] } }
}

export type RunNotice = z.infer<typeof RunNotice>
export type ShortList = z.infer<typeof ShortList>
export type WorkReport = z.infer<typeof WorkReport>
export type StopReason = z.infer<typeof StopReason>
