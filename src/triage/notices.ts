import { promptsTo } from './bind-numbers.ts'
import { type Conversation, lastCommand, lastNumber, postsOf } from './conversation.ts'
import type { Notice, Question } from './posts.ts'
import { sameLogin } from './text.ts'
import { afterWeekdayTime } from './weekdays.ts'

export interface Timed {
  notice: Notice
  dueAt: number
}

function noticesOn(conversation: Conversation, open: Question, now: number): Timed[] {
  const { team, noticedAt, posted, settings } = conversation
  const { number, question, options, addressee, round, language } = open
  const keyFor = (about: string) => `${about}:${number}:${round}`
  const frame = { kind: 'notice', number, question, options, addressee, language } as const
  const timed: Timed[] = []
  // An edit far up the thread would go unseen.
  const prompt = promptsTo(conversation, addressee).at(-1)
  const isDisputed = conversation.remarks.some(
    ({ author, updated }) =>
      round > 0 && updated === open.asked.at && updated > (prompt?.at ?? 0) && !sameLogin(author, addressee),
  )
  if (prompt?.number !== number || isDisputed) {
    timed.push({ notice: { ...frame, about: 'reopened', key: keyFor('reopened') }, dueAt: now })
  }
  const { remindAfter } = settings.timing
  if (remindAfter === null) return timed

  const comment = posted.get(`record:${number}`) ?? posted.get(`question:${number}`)
  const shown =
    comment?.post.kind === 'notice' && comment.post.about === 'record' ? comment.post.question : comment?.post
  const openSince = comment && shown?.kind === 'question' && shown.round === round ? comment.updated : now
  const resumedAt = lastCommand(conversation, 'resume')?.comment.created ?? 0
  const remindedAt = noticedAt[keyFor('reminder')]
  const dueAt = afterWeekdayTime(Math.max(remindedAt ?? openSince, resumedAt), remindAfter)
  if (remindedAt === undefined) {
    timed.push({ notice: { ...frame, about: 'reminder', key: keyFor('reminder') }, dueAt })
  } else if (team.lead && !sameLogin(team.lead.login, addressee)) {
    const { login: lead, language } = team.lead
    timed.push({ notice: { ...frame, about: 'escalation', key: keyFor('escalation'), lead, language }, dueAt })
  }
  return timed
}

const unposted = ({ noticedAt }: Conversation, timed: Timed[]) =>
  timed.filter(({ notice }) => !(notice.key in noticedAt))

/** What open questions call for, now or later. */
export const questionNotices = (conversation: Conversation, now: number): Timed[] =>
  unposted(
    conversation,
    conversation.questions.flatMap((question) =>
      question.state === 'open' ? noticesOn(conversation, question, now) : [],
    ),
  )

/** Tells the lead of a long failure, once until the conversation moves on. */
export function failureNotices(conversation: Conversation, failedSince: number): Timed[] {
  const { team, settings } = conversation
  if (!team.lead || settings.timing.remindAfter === null) return []
  const key = `failed:${lastNumber(conversation)}:${postsOf(conversation, 'ready', 'blocked', 'superseded').length}`
  const notice = { kind: 'notice', about: 'failed', key, lead: team.lead.login, language: team.lead.language } as const
  return unposted(conversation, [{ notice, dueAt: afterWeekdayTime(failedSince, settings.timing.remindAfter) }])
}
