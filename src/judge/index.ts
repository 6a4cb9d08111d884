// The judge: what the model is shown, what it is asked, and how far its reply is believed. Other folders import only this.
import { maskSecrets } from '../lib/secret-scan.ts'
import type { AskOptions, Model } from '../model/client.ts'
import { loadLanguageDetector } from '../model/language.ts'
import type { Part, Prompt } from '../model/prompt.ts'
import {
  type BuiltConversation,
  buildConversation,
  type Conversation,
  draftIssue,
  type Judgement,
  NOTHING_SAVED,
  type Settings,
} from '../triage/index.ts'
import { withLook } from './context/code.ts'
import type { Material, ReadContext } from './context/index.ts'
import { whatFits } from './fit.ts'
import { findFaults } from './guards/faults.ts'
import { issueParts, triagePrompt } from './prompt.ts'
import { afterRepair, droppedDoubts } from './repair.ts'
import type { Reply } from './reply.ts'
import { toJudgement } from './to-judgement.ts'

export { codeQueryOf } from './context/code.ts'
export { type ContextTools, createContextReader, type Material, type ReadContext } from './context/index.ts'
export { readOtherIssue, sharedDecisions } from './other-issue.ts'
export { Reply } from './reply.ts'
export { withRoomForFiles } from './room-for-files.ts'

const MOST_LOOKS = 2
/** Room that the context leaves for a repair call, which holds the first reply too. */
const REPAIR_TOKENS = 1500

/** All that the judge needs of a model. `eval` passes one that replays recorded replies. */
export type JudgingModel = Pick<Model, 'ask' | 'fits'>

/**
 * One call; two more if the model wants to look at the code; one more if its keywords lead to an issue that this one may
 * duplicate; and a repair where a reply has faults.
 */
export async function judge(
  conversation: BuiltConversation,
  material: Material,
  model: JudgingModel,
  options: AskOptions = {},
): Promise<Judgement> {
  const fits = (shown: Material) => model.fits(triagePrompt(conversation, shown, true), REPAIR_TOKENS)
  let shown = await whatFits(material, fits)
  loadLanguageDetector()

  for (let looksLeft = MOST_LOOKS; ; looksLeft--) {
    const { code } = shown
    const canLook = code !== null && looksLeft > 0
    const reply = await ask(conversation, shown, canLook, model, options)
    if (!canLook || reply.look.length === 0) {
      const withMore = await withUnseenOriginals(shown, reply)
      if (!withMore || !(await fits(withMore))) return toJudgement(conversation, reply, shown)
      return toJudgement(conversation, await ask(conversation, withMore, false, model, options), withMore)
    }

    const withMore = await whatFits({ ...shown, code: await withLook(code, reply.look) }, fits)
    // With no room for what it asked for, the model must judge by what it has.
    if (withMore.code) shown = withMore
    else looksLeft = 0
  }
}

/** A duplicate may share no word with its original, while the model gives both much the same keywords. */
async function withUnseenOriginals(shown: Material, { keywords }: Reply): Promise<Material | undefined> {
  const found = (await shown.findOriginals?.(keywords)) ?? []
  const unseen = found.filter(({ name }) => !shown.items.some(({ issue }) => issue?.key === name))
  if (unseen.length === 0) return undefined
  // One of them may be there already with its decisions alone.
  const others = shown.items.filter((item) => !item.decisions || !unseen.some(({ name }) => name === item.name))
  return { ...shown, items: [...others, ...unseen] }
}

/** People paste keys and passwords into issues, and the model needs none of them. */
const withoutSecrets = (parts: Part[]): Promise<Part[]> =>
  Promise.all(parts.map((part) => (typeof part === 'string' ? maskSecrets(part) : part)))

async function ask(
  conversation: Conversation,
  shown: Material,
  canLook: boolean,
  model: JudgingModel,
  options: AskOptions,
): Promise<Reply> {
  const unmasked = triagePrompt(conversation, shown, canLook)
  const prompt: Prompt<Reply> = {
    ...unmasked,
    content: await withoutSecrets(unmasked.content),
    faults: (reply) => (canLook && reply.look.length > 0 ? [] : findFaults(conversation, reply, shown)),
  }
  const askOnce = async () => afterRepair(conversation, await model.ask(prompt, options), shown)
  const reply = (await askOnce()) ?? (await askOnce())
  if (!reply) throw droppedDoubts()
  return reply
}

/** The issue and its context as the judge sees them, less the code, for another prompt such as the planner's. */
export async function describeIssue<Answer>(
  conversation: Conversation,
  tools: { readContext: ReadContext; model: Model },
  promptWith: (parts: Part[]) => Prompt<Answer>,
): Promise<{ parts: Part[]; unread: string[] }> {
  const material = { ...(await tools.readContext(conversation)), code: null }
  const shown = await whatFits(material, (some) =>
    tools.model.fits(promptWith(issueParts(conversation, some)), REPAIR_TOKENS),
  )
  return { parts: await withoutSecrets(issueParts(conversation, shown)), unread: shown.unread }
}

/** The real prompt and schema on a made-up issue, with none of the guards, to try a model server. */
export function trialPrompt(draft: Parameters<typeof draftIssue>[0], settings: Settings): Prompt<unknown> {
  const conversation = buildConversation(draftIssue(draft, settings.bot), NOTHING_SAVED, settings)
  const { faults: _, ...prompt } = triagePrompt(conversation, { items: [], unread: [], leftOut: 0, code: null }, false)
  return prompt
}
