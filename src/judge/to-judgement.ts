import { Fault } from '../lib/errors.ts'
import {
  answersTo,
  applyOverrule,
  assumedPoints,
  type BuiltConversation,
  buildConversation,
  type CodeRead,
  type Conversation,
  holdApplies,
  inputsOf,
  type Judgement,
  sameLogin,
} from '../triage/index.ts'
import { allExcerpts, type ShownCode } from './context/code.ts'
import type { Material } from './context/index.ts'
import { checkAnswers } from './guards/answers.ts'
import { mayChangeOrder } from './guards/change.ts'
import { createCodeCutter, withoutCode } from './guards/code-lines.ts'
import { checkPoints, keptPoints } from './guards/points.ts'
import { seenSources, withSources } from './guards/record-sources.ts'
import { checkResponse } from './guards/response.ts'
import { checkFiles, checkHold, checkRecalled, standingPostponement } from './guards/shown.ts'
import { checkTranslations } from './guards/translations.ts'
import { onlyLooks, type Reply } from './reply.ts'

/** These lists go into markers, which must stay short. */
const MOST_UNREAD = 10
const MOST_CHARACTERS = 200
const MOST_KEYWORDS = 40

const shortened = (text: string) => text.slice(0, MOST_CHARACTERS).toWellFormed()

const codeRead = (code: ShownCode): CodeRead => ({
  commits: code.codebase.commits,
  files: [...new Set(allExcerpts(code).map(({ path }) => path))],
  looks: code.looks.map(({ items }) => items),
})

/** Keeps of a reply only what code can stand behind. */
export function toJudgement(conversation: BuiltConversation, rawReply: Reply, material: Material): Judgement {
  const { issue, saved, team, settings, judgement: last } = conversation
  const reply = withoutCode(rawReply, createCodeCutter(conversation, material))
  if (onlyLooks(reply)) throw unusable('It kept asking for more code, and judged nothing.')
  const hasSeenCode = material.code !== null
  const { answers, points } = checkAnswers(conversation, reply.answers, checkPoints(conversation, reply, hasSeenCode))
  const { keepsLast, ...order } = orderOf(conversation, reply, material, [
    ...points,
    ...keptPoints(conversation, reply),
  ])

  const draft: Judgement = {
    ...order,
    basis: null,
    obstacle: reply.feasible ? null : reply.obstacle?.trim() || null,
    hold: checkHold(conversation, reply, material) ?? standingPostponement(conversation),
    agent:
      team.agents.find(({ name }) => sameLogin(name, reply.agent))?.name ?? (keepsLast ? (last?.agent ?? null) : null),
    answers: [
      // The model was shown these as settled, though a crash may have kept them from their comments.
      ...conversation.questions.flatMap((question) => answersTo(conversation, question).slice(-1)),
      ...answers,
    ],
    response: checkResponse(conversation, reply, hasSeenCode),
    translations: [],
    keywords: (reply.keywords.length > 0 ? reply.keywords : (last?.keywords ?? []))
      .slice(0, MOST_KEYWORDS)
      .map(shortened),
    code: material.code && codeRead(material.code),
    unread: material.unread.slice(0, MOST_UNREAD).map(shortened),
    moreUnread: Math.max(0, material.unread.length - MOST_UNREAD),
    sources: null,
    seen: keepsLast && last ? last.seen : seenSources(conversation, material),
  }
  if (!reply.feasible && draft.obstacle === null) throw unusable('It found the work not feasible, and did not say why.')
  const saysReady =
    draft.obstacle === null &&
    !(draft.hold && holdApplies(conversation, draft.hold)) &&
    !draft.points.some(({ tier }) => tier === 'ask')
  if (saysReady && !draft.goal) throw unusable('It gave no goal.')

  // The call saw the words behind the answers that it reports, and the questions that an overrule is about to waive.
  const answered = applyOverrule(buildConversation(issue, { ...saved, judgement: draft }, settings))
  const translations = checkTranslations(answered, reply, draft.recalled, last?.translations ?? [])
  const earlierSources = keepsLast ? (last?.sources ?? []) : []
  const basis = inputsOf(withoutUnreadNumbers(conversation, answered, answers))
  return withSources(conversation, { ...draft, translations, basis }, material, earlierSources)
}

/**
 * An answer to one question can put in doubt a number that was bound to another. The call was shown that other
 * question as settled, so the number does not count as seen, and the next call reads it.
 */
function withoutUnreadNumbers(
  shown: Conversation,
  answered: Conversation,
  answers: Judgement['answers'],
): Conversation {
  const answeredAgain = shown.questions.filter(({ number }) => answers.some(({ question }) => question === number))
  const correctedIds = answeredAgain.map(({ decision }) => decision?.source?.id)
  const unreadIds = shown.numbers.map(({ id }) => id).filter((id) => !correctedIds.includes(id))
  return { ...answered, remarks: answered.remarks.filter(({ id }) => !unreadIds.includes(id)) }
}

const unusable = (why: string) =>
  new Fault('model', `The model's reply was unusable. ${why} If it lasts, use a model that supports structured output.`)

/** What the work must achieve: as the reply says, or as the last judgement did where that stands. */
function orderOf(conversation: BuiltConversation, reply: Reply, material: Material, points: Judgement['points']) {
  const last = conversation.judgement
  const recalled = checkRecalled(reply, material)
  const written = {
    goal: reply.goal?.trim() ?? '',
    acceptance: reply.acceptance.filter((check) => check.trim()),
    files: checkFiles(reply.files, material, last?.files),
  }
  if (!last?.goal) return { ...written, points, recalled, keepsLast: false }

  const kept = { goal: last.goal, acceptance: last.acceptance, files: last.files }
  const proposed = { ...(written.goal ? written : kept), points, recalled, keepsLast: !written.goal }
  if (mayChangeOrder(conversation, reply, proposed)) return proposed
  const withOldAssumptions = [...points.filter(({ tier }) => tier !== 'assume'), ...assumedPoints(conversation)]
  return { ...kept, points: withOldAssumptions, recalled: last.recalled, keepsLast: true }
}
