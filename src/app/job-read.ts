// The first two steps of a job: read the issue, and decide what should stand on it.
import type { ServiceParts } from '../jobs/parts.ts'
import type { IssueRecord } from '../store/issues.ts'
import {
  type BuiltConversation,
  buildConversation,
  decide,
  type Issue,
  type NextSteps,
  type Settings,
  teamHash,
  urgencyOf,
  whyIgnored,
} from '../triage/index.ts'
import { readIssue } from './read-issue.ts'
import { serviceSettings } from './settings.ts'

/** An issue at one moment. */
export interface Snapshot {
  /** With what was read of the issue, and not saved yet. */
  record: IssueRecord
  conversation: BuiltConversation
  ignoredBecause: string | undefined
  isBulk: boolean
  steps: NextSteps
}

/** Nothing if the issue cannot be found. */
export async function readSnapshot(parts: ServiceParts, record: IssueRecord): Promise<Snapshot | undefined> {
  const { config, youtrack, store } = parts
  const issue = await readIssue(
    { youtrack, settings: await serviceSettings(config, youtrack) },
    record.id,
    record.memory,
  )
  if (!issue) return undefined
  if (issue.key !== record.key) await store.issues.addAlias(issue.key, issue.id)
  // The read may have shown that the bot has a new login.
  return toSnapshot(parts, record, issue, await serviceSettings(config, youtrack))
}

export function toSnapshot(
  { clock, youtrack }: ServiceParts,
  stored: IssueRecord,
  issue: Issue,
  settings: Settings,
): Snapshot {
  const { key, summary, project, updated, leftOut } = issue
  const now = clock.now()
  const ignoredBecause = whyIgnored(issue, settings)
  const urgency = urgencyOf(issue, settings, now)
  const record = {
    ...stored,
    ...{ known: 1, key, summary, project: project.key, updated, leftOut },
    team: teamHash(settings, project),
    urgent: Number(urgency === 'urgent' && !ignoredBecause),
  }
  const conversation = buildConversation(issue, record.memory, settings)
  const failedSince = record.alert ? record.failure?.since : undefined
  const steps = decide(conversation, { now, failedSince, redact: youtrack.redact })
  return { record, conversation, ignoredBecause, isBulk: urgency === 'bulk', steps }
}
