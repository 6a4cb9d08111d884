import type { AskOptions, Model } from '../model/client.ts'
import { loadLanguageDetector } from '../model/language.ts'
import type { Prompt } from '../model/prompt.ts'
import { type Material, triagePrompt } from '../model/triage-prompt.ts'
import type { Conversation } from '../triage/conversation.ts'
import { toJudgement } from '../triage/judgement.ts'
import { afterRepair } from './repair.ts'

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
export async function whatFits<Answer>(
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
