import { Fault, UsageError } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import type { AskOptions } from '../model/client.ts'
import { draftIssue } from '../triage/index.ts'
import { type Preview, type PreviewTools, preview } from './preview.ts'
import { readIssue, type TrackerAccess } from './read-issue.ts'

/** What the service would post on an issue of the tracker. */
export async function checkIssue(
  tools: PreviewTools & TrackerAccess,
  id: string,
  options?: AskOptions,
): Promise<Preview> {
  const issue = await withRetries(() => readIssue(tools, id))
  if (!issue) throw new Fault('issue', `YouTrack has no issue ${id}, or hides it from the bot.`)
  return preview(tools, issue, options)
}

export interface Draft {
  title: string
  description: string
  /** The project whose repository and notes apply. */
  project?: string | undefined
}

/** What the service would post on an issue that has not been filed. */
export async function checkDraft(
  tools: PreviewTools,
  { title, description, project }: Draft,
  options?: AskOptions,
): Promise<Preview> {
  const known = Object.keys(tools.settings.projects)
  if (project !== undefined && !known.includes(project.toUpperCase())) {
    throw new UsageError(`The config has no project ${project}. Its projects are: ${known.join(', ') || 'none'}.`)
  }
  return preview(tools, draftIssue({ summary: title, description, project }, tools.settings.bot), options)
}
