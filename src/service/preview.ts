import { renderBody } from '../comments/render.ts'
import type { Model } from '../model/client.ts'
import type { Material } from '../model/triage-prompt.ts'
import { patiently } from '../retry.ts'
import type { Conversation } from '../triage/conversation.ts'
import { decide, understand } from '../triage/decide.ts'
import type { Issue } from '../triage/issue.ts'
import { NO_MEMORY } from '../triage/posts.ts'
import type { Settings } from '../triage/team.ts'
import { judge } from './judge.ts'

/** What the service would post on an issue if it were assigned to the bot. Nothing is written or stored. */
export async function preview(
  issue: Issue,
  settings: Settings,
  model: Model,
  gather: (conversation: Conversation) => Promise<Material>,
) {
  const assigned = { ...issue, assignees: [settings.bot] }
  const conversation = understand(assigned, NO_MEMORY, settings)
  let outcome = decide(conversation, Date.now())
  if (outcome.needsCall) {
    const judgement = await patiently(async () => judge(conversation, await gather(conversation), model))
    outcome = decide(understand(assigned, { ...NO_MEMORY, judgement }, settings), Date.now())
  }
  const comments = outcome.writes.flatMap((write) =>
    'post' in write
      ? { kind: write.post.kind, text: renderBody(write.post, settings.bot), edit: write.action === 'edit' }
      : [],
  )
  return { status: outcome.status, reason: outcome.reason, comments }
}
