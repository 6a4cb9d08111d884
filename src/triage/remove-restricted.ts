import {
  type Conversation,
  type ConversationAt,
  hasRunEnded,
  isRestricted,
  type Posted,
  timeAsked,
} from './conversation.ts'
import { bodyOf } from './issue.ts'
import { keyOf } from './posts.ts'
import { isUndecided, transition } from './question-states.ts'
import type { Judgement, Point, Question } from './records.ts'
import { issueTextOf } from './run-notices.ts'
import { createSourceFinder, isRestrictedSource, sourcesOfDecision } from './sources.ts'
import { hashOf } from './text.ts'

/** Takes out of the conversation whatever repeats text that has been restricted since it was written. */
export function removeRestrictedText(conversation: ConversationAt<'read'>): ConversationAt<'restrictedRemoved'> {
  const { judgement, posted } = conversation
  const questions = conversation.questions.map((question) => cleanQuestion(conversation, question))
  const waived = conversation.waived.filter((point) => !Object.values(leaksOf(conversation, point)).includes(true))
  const hasJustCleaned =
    waived.length < conversation.waived.length ||
    questions.some((question) => decisionLeaks(conversation, question)) ||
    questions.some((question, at) => question !== conversation.questions[at] && !isRestricted(conversation, question))
  const removed = questions.filter((question) => question.removed).map(({ number }) => number)

  /** A judgement from before a question's words were removed may hold them too. */
  const isTainted = (judged: Judged, writtenAt: number) =>
    removed.some((number) => judged.basis?.removed?.includes(number) === false) ||
    judgementLeaks(conversation, judged, writtenAt)

  function leaks({ post, updated }: Posted): boolean {
    // A verdict repeats questions and decisions, in its text or in its marker.
    if (post.kind === 'ready') return hasJustCleaned || isTainted({ ...post, points: post.assumed }, updated)
    if (post.kind === 'blocked') return post.judgement !== null && isTainted(post.judgement, updated)
    if (post.kind !== 'notice') return false
    if (post.about === 'record') return isRestricted(conversation, post.question)
    if (post.about === 'response') return anyRestricted(conversation, post.sources)
    if ('verdict' in post) return repeatsRestricted(conversation, issueTextOf(post), updated)
    return 'options' in post && removed.includes(post.number)
  }

  return {
    ...conversation,
    stage: 'restrictedRemoved',
    questions,
    waived,
    judgement:
      !judgement || isTainted(judgement, Number.POSITIVE_INFINITY) ? null : withoutParaphrases(conversation, judgement),
    leakingKeys: [...posted.values()].filter(leaks).map(({ post }) => keyOf(post)),
  }
}

/** The model may have put restricted text in other words, so it writes the goal and the points anew, unless they are built. */
function withoutParaphrases(conversation: Conversation, judgement: Judgement): Judgement {
  if (hasRunEnded(conversation) || !anyRestricted(conversation, judgement.seen)) return judgement
  return { ...judgement, basis: null, goal: '', acceptance: [], points: [], keywords: [], seen: [] }
}

export const anyRestricted = ({ issue }: Conversation, sources: string[]): boolean =>
  sources.some((id) => isRestrictedSource(issue, id))

/** `checkEvidence` then drops the decision, as it does when an answer is deleted. */
export const decisionLeaks = (conversation: Conversation, { decision }: Question): boolean =>
  decision !== null && anyRestricted(conversation, sourcesOfDecision(decision))

/** For text whose sources were not recorded: whether it repeats an earlier comment that is restricted now. */
function repeatsRestricted({ issue, remarks }: Conversation, texts: (string | null)[], writtenAt: number): boolean {
  const earlier = issue.restrictedComments.filter(({ created }) => created < writtenAt)
  if (earlier.length === 0) return false
  const openText = [bodyOf(issue), ...remarks.map(({ text }) => text)].join('\n')
  // The model may never have seen the comment, so a single shared name would be chance.
  return createSourceFinder(openText, earlier, { runsOnly: true })(texts).length > 0
}

export const wordingOf = ({ question, options, today }: Pick<Point, 'question' | 'options' | 'today'>) => [
  question,
  ...options,
  today,
]

function leaksOf(conversation: Conversation, point: Point, writtenAt = Number.POSITIVE_INFINITY) {
  const { sources } = point
  if (sources)
    return { quote: anyRestricted(conversation, sources.quote), wording: anyRestricted(conversation, sources.wording) }
  return {
    quote: repeatsRestricted(conversation, [point.quote], writtenAt),
    wording: repeatsRestricted(conversation, wordingOf(point), writtenAt),
  }
}

type Judged = Pick<Judgement, 'basis' | 'goal' | 'acceptance' | 'points' | 'sources'> & { obstacle?: string | null }

function judgementLeaks(conversation: Conversation, judged: Judged, writtenAt: number): boolean {
  if (judged.sources) return anyRestricted(conversation, judged.sources)
  const points = judged.points.flatMap((point) => [point.quote, ...wordingOf(point)])
  const texts = [judged.goal, ...judged.acceptance, judged.obstacle ?? null, ...points]
  // Without recorded sources, the comment that shows the judgement is the only sign of when it was written.
  const lastWrittenAt = Math.max(0, ...[...conversation.posted.values()].map(({ updated }) => updated))
  return repeatsRestricted(conversation, texts, Math.min(writtenAt, lastWrittenAt))
}

/** A question can do without its quote. Without its wording it is gone, and is asked anew if the rest calls for it. */
function cleanQuestion(conversation: Conversation, question: Question): Question {
  if (question.removed) return question
  const leaks = leaksOf(conversation, question, timeAsked(conversation, question))
  const unquoted = { ...question, quote: null, unread: [], moreUnread: 0 }
  if (leaks.wording || isRestricted(conversation, question)) {
    const { origin: _, ...rest } = unquoted
    const blank = { question: '', options: [], recommended: null, today: null, details: [], decision: null }
    // Whoever restricts the question itself has seen it, and wants it gone.
    const isLost = isUndecided(question) && !isRestricted(conversation, question)
    const { issue } = conversation
    const loss = isLost && { lostAt: issue.readAt, asked: { ...question.asked, body: hashOf(bodyOf(issue)) } }
    return transition({ ...rest, ...blank, ...loss, sources: { quote: [], wording: [] }, removed: true }, 'replace')
  }
  if (!leaks.quote) return question
  return { ...unquoted, sources: question.sources && { ...question.sources, quote: [] } }
}
