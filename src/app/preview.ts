import { type JudgingModel, judge, type ReadContext, withRoomForFiles } from '../judge/index.ts'
import { withRetries } from '../lib/retry.ts'
import type { AskOptions } from '../model/client.ts'
import {
  buildConversation,
  decide,
  type Issue,
  isCodeWithheld,
  type Judgement,
  type NextSteps,
  NOTHING_SAVED,
  type Settings,
  type Status,
} from '../triage/index.ts'
import { renderBody } from '../youtrack/comments/render.ts'

export interface PreviewTools {
  settings: Settings
  model: JudgingModel
  readContext: ReadContext
  redact: (text: string) => string
}

export interface Preview {
  status: Status
  reason: string
  comments: { kind: string; text: string; edit: boolean }[]
  /** Null if the model was not needed and the issue's comments hold no judgement. */
  judgement: Judgement | null
  steps: NextSteps
}

/** What the service would post on an issue if it were assigned to the bot. Nothing is written or stored. */
export async function preview(tools: PreviewTools, issue: Issue, options: AskOptions = {}): Promise<Preview> {
  const { settings, model, readContext, redact } = tools
  // Assigning a guest's issue to an agent is what opens the code to it, so that must not be pretended.
  const mustStayAsItIs = isCodeWithheld(buildConversation(issue, NOTHING_SAVED, settings))
  const assigned = mustStayAsItIs ? issue : { ...issue, assignees: [settings.bot] }
  function decideWith(judgement: Judgement | null) {
    const conversation = buildConversation(assigned, { ...NOTHING_SAVED, judgement }, settings)
    return { conversation, steps: decide(conversation, { now: Date.now(), redact }) }
  }

  let { conversation, steps } = decideWith(null)
  if (steps.status === 'unjudged') {
    const readAndJudge = async (read: ReadContext) => judge(conversation, await read(conversation), model, options)
    const judgement = await withRetries(() => withRoomForFiles(conversation, readContext, readAndJudge), options.signal)
    steps = decideWith(judgement).steps
  }
  const comments = steps.writes.flatMap((write) =>
    'post' in write
      ? { kind: write.post.kind, text: renderBody(write.post, settings.bot), edit: write.action === 'edit' }
      : [],
  )
  const status = steps.status === 'unjudged' ? 'queued' : steps.status
  return { status, reason: steps.reason, comments, judgement: steps.conversation.judgement, steps }
}
