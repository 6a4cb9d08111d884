// Judges issues of the sandbox tracker as the service would, with the model's replies read from a Batch file.

import { preview } from '../../../dist/app/preview.js'
import { readIssue } from '../../../dist/app/read-issue.js'
import { settingsFor } from '../../../dist/app/settings.js'
import { parseConfig } from '../../../dist/config/load.js'
import { openSecrets } from '../../../dist/config/secrets.js'
import { startTracker } from '../../../dist/demo/sandbox/tracker.js'
import { readReplies, writeRequests } from '../../../dist/evaluation/batch.js'
import { replayReplies } from '../../../dist/evaluation/replay.js'
import { shareOf } from '../../../dist/evaluation/statistics.js'
import { createContextReader, Reply } from '../../../dist/judge/index.js'
import { Fault } from '../../../dist/lib/errors.js'
import { createModel } from '../../../dist/model/client.js'
import { createYouTrack } from '../../../dist/youtrack/client.js'

export const BATCH_OPTIONS = { requests: { type: 'string' }, replies: { type: 'string' } }
const EXIT_WAITING = 3

/** `files` holds the values of `BATCH_OPTIONS`. `decisions` is the store of earlier decisions, if there is one. */
export async function startJudging(files, { members = {}, decisions } = {}) {
  const tracker = await startTracker()
  const config = parseConfig({ youtrack: { url: tracker.url }, members })
  const secrets = await openSecrets(config, { YOUTRACK_TOKEN: tracker.token })
  const youtrack = createYouTrack(config.youtrack, secrets)
  const settings = settingsFor(config, tracker.bot)
  const model = createModel(config.model, secrets)
  const readContext = createContextReader({ youtrack, decisions, seesImages: false })
  const replies = files.replies ? readReplies(files.replies, config.model, Reply) : new Map()
  const tools = { youtrack, settings, redact: secrets.redact }
  const unanswered = []

  /** `shown` is what the model saw beside the issue. A case with no usable reply has a `failure` and no `judgement`. */
  async function judge(id, issueKey) {
    const replaying = replayReplies(id, replies, model)
    let shown = []
    async function noteContext(conversation) {
      const material = await readContext(conversation)
      if (material.unread.length > 0) throw new Error(`${id}: could not read ${material.unread.join(', ')}.`)
      shown = material.items
      return material
    }
    try {
      const issue = await readIssue(tools, issueKey)
      const { judgement } = await preview({ ...tools, model: replaying, readContext: noteContext }, issue)
      return { shown, judgement }
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      if (replaying.unanswered) unanswered.push(replaying.unanswered)
      if (replies.has(id) || !replaying.unanswered) console.error(`${id}: ${fault.message}`)
      return { shown, failure: fault.message }
    }
  }

  /** Writes the requests that have no usable reply yet. */
  async function finish() {
    secrets.close()
    await tracker.close()
    if (files.requests) writeRequests(files.requests, unanswered)
    if (unanswered.length === 0 || !(files.requests || files.replies)) return
    console.error(
      `${unanswered.length} requests have no reply${files.requests ? `, and are in ${files.requests}` : ''}.`,
    )
    process.exitCode = EXIT_WAITING
  }

  return { tracker, config, model, tools, judge, finish }
}

const percent = (share) => `${Math.round(100 * share)}%`

/** A table row: for how many of `cases` something `holds`, with its 95% interval. It is left out if there are none. */
export function shareRow(figure, cases, holds) {
  const outcomes = cases.map((one) => Boolean(holds(one)))
  const share = shareOf(outcomes)
  if (!share) return []
  const count = `${outcomes.filter(Boolean).length} of ${outcomes.length}`
  const interval = `${percent(share.low)} to ${percent(share.high)}`
  return [{ Figure: figure, Cases: count, Share: percent(share.value), '95% interval': interval }]
}
