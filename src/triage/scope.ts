import type { Field, Issue, IssueHead } from './issue.ts'
import type { Post } from './posts.ts'
import { isOurs, projectSettings, type Settings } from './team.ts'
import { mentionOf } from './text.ts'

const DAY_MS = 86_400_000

const sameName = (a: string, b: string) => a.trim().toLowerCase() === b.trim().toLowerCase()
const isNamed = ({ names }: Field, name: string) => names.some((one) => sameName(one, name))
const hasValue = ({ values }: Field, wanted: string[]) =>
  values.flat().some((value) => wanted.some((one) => sameName(one, value)))

const isAssignedToAgent = ({ assignees }: IssueHead, settings: Settings) =>
  assignees.some((login) => isOurs(settings, login))

/** Whether the bot or an agent has posted on the issue. */
export const hasOurPosts = ({ comments }: Issue, settings: Settings): boolean =>
  comments.some(({ post, author }) => post && isOurs(settings, author))

const isHandOver = (post: Post) =>
  (post.kind === 'ready' && post.handedOver) || (post.kind === 'superseded' && post.was === 'ready') || 'branch' in post

const wasHandedOver = ({ comments }: Issue, settings: Settings): boolean =>
  comments.some(({ post, author }) => post && isOurs(settings, author) && isHandOver(post))

/** The first field of the project's `when` that the issue does not match. */
function unmatchedField(issue: Issue | IssueHead, settings: Settings): string | undefined {
  const { when, states } = projectSettings(settings, issue.project)
  // A search does not show comments, so its hits get the benefit of the doubt until they are read.
  const mayBeMovedByUs = !('comments' in issue) || wasHandedOver(issue, settings)
  const ourStates = mayBeMovedByUs ? Object.values(states).flatMap((state) => state ?? []) : []
  return Object.entries(when).find(([name, values]) => {
    const field = issue.fields.find((one) => isNamed(one, name))
    const wanted = field && isNamed(field, settings.youtrack.stateField) ? [...values, ...ourStates] : values
    return !field || !hasValue(field, wanted)
  })?.[0]
}

/** Why an issue is not ours to triage, if it is not. */
export function whyIgnored(issue: Issue | IssueHead, settings: Settings): string | undefined {
  const { triage } = projectSettings(settings, issue.project)
  if (issue.project.helpdesk) return 'It is in a helpdesk project, where comments are mailed to customers.'
  if (triage === 'off') return 'Triage is off for its project.'
  if (issue.draft) return 'It is a draft.'
  if (issue.resolved) return 'It is resolved.'
  if (!isAssignedToAgent(issue, settings)) {
    if (triage !== 'all') return 'It is not assigned to the bot or an agent.'
    if (issue.restricted) return 'It is restricted, and not assigned to the bot or an agent.'
  }
  const field = unmatchedField(issue, settings)
  return field && `Its field ${field} has none of the values that the project's \`when\` lists.`
}

/** `urgent` issues go first. `bulk` ones go last, and share a part of the budget and of people's patience. */
export function urgencyOf(issue: Issue, settings: Settings, now: number): 'urgent' | 'new' | 'bulk' {
  const mention = new RegExp(mentionOf(settings.bot), 'iu')
  const isCalledFor = issue.comments.some(({ text, created }) => now - created < DAY_MS && mention.test(text))
  if (isAssignedToAgent(issue, settings) || hasOurPosts(issue, settings) || isCalledFor) return 'urgent'
  return now - issue.created < DAY_MS ? 'new' : 'bulk'
}
