import { mapStrings } from '../lib/map-strings.ts'
import { withRetries } from '../lib/retry.ts'
import { keyOf, type Post } from '../triage/index.ts'
import { renderComment } from '../youtrack/comments/render.ts'
import { readIssueStateOnce, type TrackerAccess } from './issue-state.ts'

/** Posts the comment unless its key is taken. Each try reads first, since a request that failed may have gone through. */
export function postOnce(tracker: TrackerAccess, id: string, post: Post): Promise<void> {
  return withRetries(async () => {
    const { conversation } = await readIssueStateOnce(tracker, id)
    if (conversation.posted.has(keyOf(post))) return
    await tracker.youtrack.createComment(
      id,
      renderComment(mapStrings(post, tracker.youtrack.redact), tracker.settings.bot),
    )
  })
}
