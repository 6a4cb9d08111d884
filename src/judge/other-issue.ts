import {
  bodyOf,
  buildConversation,
  type Conversation,
  currentVerdict,
  isRestrictedSource,
  NOTHING_SAVED,
  type Recalled,
  type Settings,
  sourceIds,
} from '../triage/index.ts'
import type { YouTrack } from '../youtrack/client.ts'

/** Another issue of the same project, as far as every reader of the project may know it. */
export interface OtherIssue {
  key: string
  summary: string
  /** The description and the text fields. */
  text: string
  /** People's comments, oldest first. */
  comments: { id: string; author: string | null; text: string }[]
  state: string | null
  created: number
  resolved: boolean
  isHeldAsDuplicate: boolean
  decisions: SharedDecision[]
  /** Whether the comment or file with this id is restricted. */
  isRestricted(id: string): boolean
}

export interface SharedDecision extends Recalled {
  /** The ids of the sources of its words, as another issue must record them. */
  sources: string[]
}

/** The decisions that hold on an issue and may settle a point of another. */
export function sharedDecisions({ issue, questions, team }: Conversation): (SharedDecision & { decidedAt: number })[] {
  if (issue.restricted) return []
  return questions.flatMap(({ number, question, state, decision, details }) => {
    // A question with details approves one plan, and a guest decides for nobody but themselves.
    if (state !== 'decided' || !decision || details.length > 0 || team.isGuest(decision.by)) return []
    const { text, by, answeredAt, source, byNumber } = decision
    const sources = [
      sourceIds.issue(issue.key),
      ...(source && !byNumber ? [sourceIds.within(issue.key, source.id)] : []),
    ]
    return { issue: issue.key, number, question, text, by, decidedAt: answeredAt, sources }
  })
}

/** Null for an issue that is restricted or outside `project`; undefined for one that is missing or hidden from the bot. */
export async function readOtherIssue(
  youtrack: YouTrack,
  settings: Settings,
  key: string,
  project: string,
): Promise<OtherIssue | null | undefined> {
  const issue = await youtrack.issue(key)
  if (!issue) return undefined
  if (issue.restricted || issue.draft || issue.project.key !== project) return null
  const conversation = buildConversation(issue, NOTHING_SAVED, settings)
  const verdict = currentVerdict(conversation)?.post
  const stateField = settings.youtrack.stateField.toLowerCase()
  const state = issue.fields.find(
    ({ names, isPublic }) => isPublic && names.some((name) => name.toLowerCase() === stateField),
  )
  return {
    key: issue.key,
    summary: issue.summary,
    text: bodyOf(issue).slice(issue.summary.length).trim(),
    comments: conversation.remarks.map(({ id, author, text }) => ({ id, author, text })),
    state: state?.values[0]?.[0] ?? null,
    created: issue.created,
    resolved: issue.resolved,
    isHeldAsDuplicate:
      (verdict?.kind === 'blocked' && verdict.reason === 'duplicate') ||
      issue.links.some(({ kind }) => kind === 'duplicates'),
    decisions: sharedDecisions(conversation),
    isRestricted: (id) => isRestrictedSource(issue, id),
  }
}
