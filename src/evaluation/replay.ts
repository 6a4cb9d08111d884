import type { JudgingModel } from '../judge/index.ts'
import { Fault } from '../lib/errors.ts'
import type { Model } from '../model/client.ts'
import { type BatchRequest, customIdOf, type RecordedReplies } from './batch.ts'
import { addCosts, type Usage } from './outcome.ts'

export interface Replay extends JudgingModel {
  usage: Usage
  /** The request at which the recorded replies ran out, if they did. */
  unanswered?: BatchRequest
}

/** A model for one case that calls nothing. It gives the recorded reply of each round, and fails where there is none. */
export function replayReplies(caseId: string, replies: RecordedReplies<unknown>, model: Model): Replay {
  const usage: Usage = { usd: 0, rounds: 0, repairs: 0 }
  const replay: Replay = {
    usage,
    fits: model.fits,
    async ask(prompt) {
      if (!(await model.fits(prompt))) throw new Fault('issue', 'The case is longer than model.maxInputTokens.')
      const id = customIdOf(caseId, usage.rounds + 1)
      const recorded = replies.get(id) ?? { usd: 0, failure: missingReply(usage.rounds) }
      usage.usd = addCosts(usage.usd, recorded.usd)
      if ('failure' in recorded) {
        replay.unanswered = { id, body: model.request(prompt) }
        throw new Fault('model', recorded.failure)
      }
      const reply = prompt.schema.parse(recorded.reply)
      usage.rounds += 1
      if ((await prompt.faults?.(reply))?.length) usage.repairs += 1
      return { reply }
    },
  }
  return replay
}

const missingReply = (answeredRounds: number) =>
  answeredRounds === 0
    ? 'The file has no reply with this custom_id.'
    : 'The model asked to look at the code, and the file has no reply to the next request, which --requests writes.'
