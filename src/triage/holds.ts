import { type Conversation, currentVerdict, postsOf } from './conversation.ts'
import type { Link } from './issue.ts'
import { isSameText } from './judged-inputs.ts'
import type { Blocked } from './posts.ts'
import type { Hold } from './records.ts'

/** What a hold rests on. A duplicate is the same hold whether a link says so or the model does. */
export const grounds = {
  done: () => 'done',
  tooLarge: () => 'too-large',
  duplicate: (key: string) => `duplicate:${key}`,
  postponed: (sourceId: string) => `postponed:${sourceId}`,
  dependency: (key: string) => `dependency:${key}`,
}

const isLifted = ({ overrule }: Conversation, ground: string) => overrule?.grounds.includes(ground) === true

/** A verdict that was reached without regard to links stands until people next change the issue. */
function linksThatCount(conversation: Conversation): Link[] {
  const verdict = currentVerdict(conversation)?.post
  const basis = conversation.judgement?.basis ?? (verdict?.kind === 'ready' ? verdict.basis : null)
  return basis?.context === null && isSameText(conversation, basis) ? [] : conversation.issue.links
}

/** The issues that this one is linked to as a duplicate, unless that was overruled. */
export const duplicatedIssues = (conversation: Conversation): Link[] =>
  linksThatCount(conversation).filter(
    ({ kind, key }) => kind === 'duplicates' && !isLifted(conversation, grounds.duplicate(key)),
  )

/** The unresolved issues that this one depends on, unless waiting for them was overruled. */
export const awaitedIssues = (conversation: Conversation): Link[] =>
  linksThatCount(conversation).filter(
    ({ kind, key, resolved }) => kind === 'dependsOn' && !resolved && !isLifted(conversation, grounds.dependency(key)),
  )

export const hasAgentWorked = (conversation: Conversation): boolean =>
  postsOf(conversation, 'notice').some(({ post }) => 'branch' in post)

/** Whether a hold that the model names applies to the issue as it is now. */
export function holdApplies(conversation: Conversation, { reason, ground }: Hold): boolean {
  if (reason === 'done' && hasAgentWorked(conversation)) return false
  if (reason === 'too-large' && !conversation.team.assignedToAgent) return false
  return !isLifted(conversation, ground)
}

/** The grounds that a `ready` command lifts when it is written under this comment. */
export function groundsOf(conversation: Conversation, { reason, issues, judgement }: Blocked): string[] {
  if (reason === 'dependency') return awaitedIssues(conversation).map(({ key }) => grounds.dependency(key))
  if (reason === 'duplicate') return issues.map(grounds.duplicate)
  return judgement?.hold?.reason === reason ? [judgement.hold.ground] : []
}

/** When "not now" was last overruled, if it was. What anyone said before then no longer holds the issue. */
export function liftedPostponementAt({ overrule, commands }: Conversation): number | undefined {
  if (!overrule?.grounds.some((ground) => ground.startsWith(grounds.postponed('')))) return undefined
  return commands.findLast(({ name }) => name === 'ready')?.comment.created
}
