import { settingsFor } from '../app/settings.ts'
import type { Config } from '../config/schema.ts'
import { createContextReader, judge, trialPrompt } from '../judge/index.ts'
import type { Model } from '../model/client.ts'
import type { Meter } from '../model/cost.ts'
import type { ChatRequest } from '../model/request.ts'
import { buildConversation, draftIssue, NOTHING_SAVED } from '../triage/index.ts'
import type { Case } from './cases.ts'
import type { Verdict } from './outcome.ts'

/** What the service would do with one case. */
export interface Job {
  request: ChatRequest
  fits: () => Promise<boolean>
  judge: (meter: Meter) => Promise<Verdict>
}

/** Only the four fields named here reach the model. */
export function jobFor({ title, description, team, language }: Case, config: Config, model: Model): Job {
  const settings = settingsFor(withReporterLanguage(config, language))
  const issue = draftIssue({ summary: title, description, team }, settings.bot)
  const prompt = trialPrompt({ summary: title, description, team }, settings)
  const readContext = createContextReader({ seesImages: false })
  return {
    request: model.request(prompt),
    fits: () => model.fits(prompt),
    async judge(meter) {
      const conversation = buildConversation(issue, NOTHING_SAVED, settings)
      const { obstacle, points } = await judge(conversation, await readContext(conversation), model, { meter })
      return { feasible: obstacle === null, questions: points.map(({ question, risk }) => ({ question, risk })) }
    },
  }
}

/** The reporter is no member, and so has the default language. Members keep the one that they had. */
function withReporterLanguage(config: Config, language = config.language): Config {
  const members = Object.entries(config.members).map(([login, one]) => [login, { language: config.language, ...one }])
  return { ...config, language, members: Object.fromEntries(members) }
}
