// The notices that time alone calls for.
import { type Conversation, lastCommand, nextQuestionNumber, postsOf } from './conversation.ts'
import { noticeKey, repeating } from './notices.ts'
import type { Notice, SavedState } from './posts.ts'
import { recordedQuestion } from './read-comments.ts'
import type { Question } from './records.ts'
import { sameLogin } from './text.ts'
import { afterWeekdayTime } from './weekdays.ts'

export interface TimedNotice {
  notice: Notice
  dueAt: number
}

/** For each open question, its reminder or else its escalation, and how far that has got. */
export function questionReminders(
  conversation: Conversation,
  now: number,
): { timed: TimedNotice[]; clocks: SavedState['reminders'] } {
  const { team, noticedAt, settings } = conversation
  const { remindAfter } = settings.timing
  const timed: TimedNotice[] = []
  const clocks: SavedState['reminders'] = {}
  if (remindAfter === null) return { timed, clocks }
  const resumedAt = lastCommand(conversation, 'resume')?.comment.created ?? Number.NEGATIVE_INFINITY
  const dueAfter = (start: number) => afterWeekdayTime(Math.max(start, resumedAt), remindAfter)

  for (const question of conversation.questions.filter(({ state }) => state === 'open')) {
    const [reminderKey, escalationKey] = [noticeKey('reminder', question), noticeKey('escalation', question)]
    const remindedAt = noticedAt[reminderKey]
    if (remindedAt === undefined) {
      const dueAt = dueAfter(openSince(conversation, question) ?? now)
      timed.push({ notice: { ...repeating(question), about: 'reminder', key: reminderKey }, dueAt })
      clocks[question.number] = { at: dueAt, escalated: false }
      continue
    }
    clocks[question.number] = {
      at: resumedAt > remindedAt ? dueAfter(remindedAt) : remindedAt,
      escalated: escalationKey in noticedAt,
    }
    if (!team.lead || sameLogin(team.lead.login, question.addressee)) continue
    const { login: lead, language } = team.lead
    const notice = { ...repeating(question), about: 'escalation', key: escalationKey, lead, language } as const
    timed.push({ notice, dueAt: dueAfter(remindedAt) })
  }
  return { timed, clocks }
}

/** When the comment began to show the question as open in this round; nothing if that is still to be written. */
function openSince(conversation: Conversation, { number, round }: Question): number | undefined {
  const recorded = recordedQuestion(conversation, number)
  return recorded?.post.round === round ? recorded.updated : undefined
}

/** Tells the lead of a long failure, once until the conversation moves on. */
export function failureNotices(conversation: Conversation, failedSince: number): TimedNotice[] {
  const { team, settings } = conversation
  if (!team.lead || settings.timing.remindAfter === null) return []
  const verdicts = postsOf(conversation, 'ready', 'blocked', 'superseded').length
  const key = `failed:${nextQuestionNumber(conversation) - 1}:${verdicts}`
  const notice = { kind: 'notice', about: 'failed', key, lead: team.lead.login, language: team.lead.language } as const
  return [{ notice, dueAt: afterWeekdayTime(failedSince, settings.timing.remindAfter) }]
}
