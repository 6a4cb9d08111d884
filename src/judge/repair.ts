// A repair must not be a way around a question, an obstacle or a hold, whatever shape the first reply had.
import { Fault } from '../lib/errors.ts'
import type { Answered } from '../model/client.ts'
import type { Conversation } from '../triage/index.ts'
import type { Material } from './context/index.ts'
import { tierOf } from './guards/points.ts'
import { checkHold } from './guards/shown.ts'
import { onlyLooks, type Reply } from './reply.ts'

/** A reply that is not JSON and is longer than this may say anything. A shorter one is noise. */
const LONGEST_NOISE = 40

const key = (name: string) => `\\b${name}\\b["'*]*\\s*:\\s*["']?`
const RISK = new RegExp(`${key('risk')}([^\\s,}"']*)`, 'gi')
const QUESTION = new RegExp(`${key('question')}\\s*[^\\s\\d"']`, 'gi')
const REFUSAL = new RegExp(`${key('feasible')}(?:false|no|0)|${key('(?:obstacle|hold)')}(?!null|none)[^\\s"',}]`, 'i')
const DISPUTE = new RegExp(`${key('status')}open`, 'i')
const LISTS_QUESTIONS = /\bquestions\b\W*?\[\s*[^\s\]]/
const KEEPS_PENDING = new RegExp(`${key('keepPending')}true`, 'i')
const VERDICT = new RegExp(key('feasible'), 'i')

/** What can be told from the raw text of a reply that could not be used. */
function doubtsIn(text: string, minRisk: number): 'some' | 'none' | 'unknown' {
  const risks = [...text.matchAll(RISK)].map(([, risk = '']) => risk)
  const isSlight = (risk: string) => /^\d+$/.test(risk) && Number(risk) < minRisk
  const hasUnratedQuestion = (text.match(QUESTION)?.length ?? 0) > risks.length && LISTS_QUESTIONS.test(text)
  const listsWithoutRisks = risks.length === 0 && LISTS_QUESTIONS.test(text)
  if (REFUSAL.test(text) || listsWithoutRisks || hasUnratedQuestion || !risks.every(isSlight)) return 'some'
  const isWholeVerdict = VERDICT.test(text) && /\bquestions\b\W*\[/.test(text) && !DISPUTE.test(text)
  if (isWholeVerdict) return 'none'
  if (/[?？]/.test(text)) return 'some'
  return text.trim().length > LONGEST_NOISE ? 'unknown' : 'none'
}

export function droppedDoubts(): Fault {
  const remedy = 'If it lasts, use a model that supports structured output.'
  return new Fault('model', `The model dropped its doubts while mending a malformed reply. ${remedy}`)
}

/** The reply to go by; or nothing, if it is clear but what it mends cannot be read, so that the model is asked afresh. */
export function afterRepair(
  conversation: Conversation,
  { reply: mended, beforeRepair, firstText }: Answered<Reply>,
  material: Material,
): Reply | undefined {
  if (beforeRepair) return keepDoubts(conversation, beforeRepair, mended)
  if (firstText === undefined) return mended
  const reply = { ...mended, keepPending: mended.keepPending || KEEPS_PENDING.test(firstText) }
  const { settings } = conversation
  const { minRisk } = settings.questions
  const hasDoubts = !reply.feasible || reply.questions.some((point) => tierOf(point, settings) === 'ask')
  const doubts = hasDoubts ? 'none' : doubtsIn(firstText, minRisk)
  if (doubts === 'none' || (checkHold(conversation, reply, material) && REFUSAL.test(firstText))) return reply
  if (doubts === 'unknown') return undefined
  // A risk of 0.9 that is mended to 1 is still the same doubt.
  const [first, ...others] = reply.questions
  if (first && reply.look.length === 0)
    return { ...reply, questions: [{ ...first, risk: Math.ceil(minRisk) }, ...others] }
  throw droppedDoubts()
}

function keepDoubts(conversation: Conversation, before: Reply, after: Reply): Reply {
  if (onlyLooks(after) && !onlyLooks(before)) return before
  const count = ({ questions }: Reply, tiers: string[]) =>
    questions.filter((point) => tiers.includes(tierOf(point, conversation.settings))).length
  const hasLostPoints = [['ask'], ['ask', 'assume']].some((tiers) => count(after, tiers) < count(before, tiers))
  // A decision that was taken back stays so, whatever the repair makes of it.
  const disputes = before.answers.filter(({ status }) => status === 'open')
  const others = after.answers.filter(({ question }) => !disputes.some((dispute) => dispute.question === question))
  const keepsHold = !before.hold || after.hold?.reason === before.hold.reason
  return {
    ...after,
    // The first reply was a judgement, and the repair may not put it off.
    look: onlyLooks(after) ? after.look : [],
    answers: [...others, ...disputes],
    keepPending: before.keepPending || after.keepPending,
    ...(hasLostPoints && { questions: before.questions }),
    ...(!before.feasible && after.feasible && { feasible: false, obstacle: before.obstacle }),
    // Only a hold's wording and evidence are ever sent back, so its other grounds stay as they were.
    hold:
      before.hold && keepsHold && after.hold
        ? {
            ...before.hold,
            text: after.hold.text,
            parts: after.hold.parts,
            evidence: after.hold.evidence ?? before.hold.evidence,
          }
        : (before.hold ?? after.hold),
    ...(before.hold && { files: before.files }),
  }
}
