import { promptsTo } from './bind-numbers.ts'
import { basisOf, type Conversation, lastCommand, lastNumber, mapQuestions, markOf } from './conversation.ts'
import { isUndecided, type Judgement, type Point, pointOf, type Question } from './posts.ts'
import { samePoint } from './same-point.ts'
import type { Settings } from './team.ts'
import { sameLogin } from './text.ts'

type Judged = Pick<Conversation, 'judgement' | 'questions' | 'waived'> & { settings: Pick<Settings, 'questions'> }

/** The last judgement's points that are worth asking and were not asked yet, the most important first. */
export function pendingPoints({ judgement, questions, waived, settings }: Judged): Judgement['points'] {
  const standing = questions.filter(({ state }) => state !== 'replaced' && state !== 'moot')
  const toAsk = (judgement?.points ?? []).filter(({ risk }) => risk >= settings.questions.minRisk)
  return toAsk.filter(
    (point, at) => ![...standing, ...waived, ...toAsk.slice(0, at)].some((seen) => samePoint(seen, point)),
  )
}

/** The files that the last judgement could not read, and that no question has named. */
export const unnamedUnread = ({ judgement, questions }: Conversation): string[] =>
  (judgement?.unread ?? []).filter((name) => !questions.some(({ unread }) => unread.includes(name)))

/** The next question of an issue. */
export const toQuestion = (conversation: Conversation, point: Point): Question => ({
  kind: 'question',
  ...pointOf(point),
  number: lastNumber(conversation) + 1,
  language: conversation.team.languageOf(point.addressee),
  unread: unnamedUnread(conversation),
  asked: markOf(conversation),
  round: 0,
  state: 'open',
  decision: null,
})

/** Gives each person one open question at most: the one they were put last, or else their oldest. */
export const oneOpenEach = (conversation: Conversation): Conversation =>
  mapQuestions(conversation, (question) => {
    if (!isUndecided(question)) return question
    const theirs = conversation.questions.filter(
      (one) => isUndecided(one) && sameLogin(one.addressee, question.addressee),
    )
    const latest = promptsTo(conversation, question.addressee).at(-1)?.number
    const turn = theirs.find(({ number }) => number === latest) ?? theirs[0]
    if (question !== turn) return { ...question, state: 'queued' }
    return question.state === 'open' ? question : { ...question, state: 'open', round: question.round + 1 }
  })

export function countedQuestions(conversation: Conversation): number {
  const restart = lastCommand(conversation, 'recheck')?.comment.created ?? -1
  return conversation.questions.filter(({ number }) => (conversation.askedAt.get(number) ?? Infinity) > restart).length
}

/** Asks the held points whose turn has come. `overLimit` is the first one that `questions.max` holds back. */
export function release(start: Conversation): { conversation: Conversation; overLimit?: Point } {
  let conversation = start
  const { judgement } = start
  const untouched = judgement?.basis.settled === basisOf(start).settled
  for (const point of pendingPoints(start)) {
    const undecided = conversation.questions.filter(isUndecided)
    const free = !undecided.some(({ addressee }) => sameLogin(addressee, point.addressee))
    if (!(point.independent ? free : untouched && undecided.length === 0)) continue
    if (countedQuestions(conversation) >= start.settings.questions.max) return { conversation, overLimit: point }
    conversation = { ...conversation, questions: [...conversation.questions, toQuestion(conversation, point)] }
  }
  return { conversation }
}
