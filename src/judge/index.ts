import type { AskOptions, Model } from '../model/client.ts'
import { loadLanguageDetector } from '../model/language.ts'
import type { Part, Prompt } from '../model/prompt.ts'
import type { Conversation } from '../triage/index.ts'
import { buildConversation, draftIssue, NOTHING_SAVED, type Settings, toJudgement } from '../triage/index.ts'
import type { ReadContext } from './context/index.ts'
import { issueParts, type Material, triagePrompt } from './prompt.ts'
import { afterRepair } from './repair.ts'

export { createContextReader, draftMaterial, type ReadContext } from './context/index.ts'
export { type Material, triagePrompt } from './prompt.ts'

/** Room that files leave for a repair call, which holds the first reply too. */
const REPAIR_TOKENS = 1500

/** One model call, and perhaps a repair: both checks, and what people's replies mean. */
export async function judge(conversation: Conversation, material: Material, model: Model, options: AskOptions = {}) {
  const fitting = await whatFits(material, model, (shown) => triagePrompt(conversation, shown))
  loadLanguageDetector()
  const answered = await model.ask(triagePrompt(conversation, fitting), options)
  return toJudgement(conversation, afterRepair(answered, conversation.settings.questions.minRisk), fitting.unread)
}

/** The issue's own text and images must fit whole. Related issues and documents take the room left, or go unread. */
async function whatFits<Answer>(
  material: Material,
  model: Model,
  promptWith: (shown: Material) => Prompt<Answer>,
): Promise<Material> {
  const extras = [...material.related, ...material.documents.toSorted((a, b) => a.text.length - b.text.length)]
  const showing = (chosen: typeof extras): Material => ({
    ...material,
    related: material.related.filter((one) => chosen.includes(one)),
    documents: material.documents.filter((one) => chosen.includes(one)),
    unread: [
      ...material.unread,
      ...extras.filter((one) => !chosen.includes(one)).map((one) => ('key' in one ? one.key : one.name)),
    ],
  })
  const fits = (chosen: typeof extras) => model.fits(promptWith(showing(chosen)), REPAIR_TOKENS)
  if (extras.length === 0 || (await fits(extras))) return material
  const chosen: typeof extras = []
  for (const extra of extras) if (await fits([...chosen, extra])) chosen.push(extra)
  return showing(chosen)
}

/** The issue and its context as the judge sees them, for another prompt such as the planner's. */
export async function describeIssue<Answer>(
  conversation: Conversation,
  tools: { readContext: ReadContext; model: Model },
  promptWith: (parts: Part[]) => Prompt<Answer>,
): Promise<{ parts: Part[]; unread: string[] }> {
  const material = await tools.readContext(conversation)
  const fitting = await whatFits(material, tools.model, (shown) => promptWith(issueParts(conversation, shown)))
  return { parts: issueParts(conversation, fitting), unread: fitting.unread }
}

/** The real prompt and schema on a made-up issue, with none of the guards, to try a model server. */
export function trialPrompt(draft: { summary: string; description: string }, settings: Settings): Prompt<unknown> {
  const { faults: _, ...prompt } = triagePrompt(
    buildConversation(draftIssue(draft, settings.bot), NOTHING_SAVED, settings),
  )
  return prompt
}
