import { type IssueHead, projectSettings } from '../triage/index.ts'
import type { TrackerAccess } from './read-issue.ts'

/** Moves the issue to the state that the project's `states` names for a hand-over. False if it names none. */
export async function moveToState(
  { youtrack, settings }: TrackerAccess,
  issue: IssueHead,
  handOver: 'ready' | 'working' | 'review',
): Promise<boolean> {
  const state = projectSettings(settings, issue.project).states[handOver]
  if (state !== undefined) await youtrack.moveState(issue.id, state)
  return state !== undefined
}
