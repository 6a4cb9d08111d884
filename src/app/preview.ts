import type { Material } from '../judge/index.ts'
import { judge } from '../judge/index.ts'
import { withRetries } from '../lib/retry.ts'
import type { Model } from '../model/client.ts'
import type { Conversation, Issue, Settings } from '../triage/index.ts'
import { buildConversation, decide, NOTHING_SAVED } from '../triage/index.ts'
import { renderBody } from '../youtrack/comments/render.ts'

/** What the service would post on an issue if it were assigned to the bot. Nothing is written or stored. */
export async function preview(
  issue: Issue,
  settings: Settings,
  model: Model,
  readContext: (conversation: Conversation) => Promise<Material>,
) {
  const assigned = { ...issue, assignees: [settings.bot] }
  const conversation = buildConversation(assigned, NOTHING_SAVED, settings)
  let outcome = decide(conversation, Date.now())
  if (outcome.needsCall) {
    const judgement = await withRetries(async () => judge(conversation, await readContext(conversation), model))
    outcome = decide(buildConversation(assigned, { ...NOTHING_SAVED, judgement }, settings), Date.now())
  }
  const comments = outcome.writes.flatMap((write) =>
    'post' in write
      ? { kind: write.post.kind, text: renderBody(write.post, settings.bot), edit: write.action === 'edit' }
      : [],
  )
  return { status: outcome.status, reason: outcome.reason, comments }
}
