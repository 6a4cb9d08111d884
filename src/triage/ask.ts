import { timesAsked } from './bind-numbers.ts'
import { type Conversation, type ConversationAt, lastCommand, nextQuestionNumber, timeAsked } from './conversation.ts'
import { textVersionOf } from './evidence.ts'
import { hasSeenAnswers } from './judged-inputs.ts'
import { pendingPoints, pointOf } from './points.ts'
import { isUndecided, transition } from './question-states.ts'
import type { Point, Question, RatedPoint } from './records.ts'
import { sameLogin } from './text.ts'

/** What the last judgement could not read, less what a question has named already. */
export function unnamedUnread({ judgement, questions }: Conversation): { unread: string[]; moreUnread: number } {
  const unread = (judgement?.unread ?? []).filter((name) => !questions.some((asked) => asked.unread.includes(name)))
  return { unread, moreUnread: judgement && unread.length > 0 ? judgement.moreUnread : 0 }
}

/** The next question of an issue. */
export function toQuestion(
  conversation: Conversation,
  point: Omit<Point, 'today' | 'sources'> & Partial<Point>,
): Question {
  const { team, judgement } = conversation
  // An agent's question has no sources of its own, and may repeat whatever the `ready` comment does.
  const sources = judgement?.sources ? { quote: [], wording: judgement.sources } : null
  return {
    kind: 'question',
    ...pointOf({ today: null, sources, ...point }),
    ...unnamedUnread(conversation),
    number: nextQuestionNumber(conversation),
    language: team.languageOf(point.addressee),
    addresseeId: team.accountOf(point.addressee)?.id ?? null,
    details: [],
    asked: textVersionOf(conversation),
    round: 0,
    state: 'open',
    decision: null,
    overturned: null,
    replacedBy: null,
    usedReactions: [],
    removed: false,
    lostAt: null,
  }
}

/** Adds a question, and closes the one that it stands in for. */
function withQuestion<Given extends Conversation>(
  conversation: Given,
  added: Question,
  replaces: number | null,
): Given {
  const earlier = conversation.questions.map((question) =>
    question.number === replaces ? transition(question, 'replace', { replacedBy: added.number }) : question,
  )
  return { ...conversation, questions: [...earlier, added] }
}

/** Whether the question waits for someone who has been banned since it was asked. */
export const isUnanswerable = ({ team }: Conversation, question: Question): boolean =>
  isUndecided(question) && team.accountOf(question.addressee)?.banned === true

/** A question whose addressee has been banned goes to the lead, once the lead has no other. */
function passOnUnanswerable<Given extends Conversation>(conversation: Given): Given {
  const { lead } = conversation.team
  const stranded = conversation.questions.find((question) => isUnanswerable(conversation, question))
  const isBusy = conversation.questions.some((one) => isUndecided(one) && sameLogin(one.addressee, lead?.login ?? null))
  if (!stranded || !lead || isBusy) return conversation
  const again = toQuestion(conversation, { ...stranded, addressee: lead.login })
  const { details, origin } = stranded
  return withQuestion(conversation, { ...again, details, ...(origin !== undefined && { origin }) }, stranded.number)
}

/** Gives each person one open question at most: the one they were put last, or else their oldest. */
export function giveTurns(
  start: ConversationAt<'built' | 'overruleApplied' | 'turnsGiven'>,
): ConversationAt<'turnsGiven'> {
  const conversation = passOnUnanswerable(start)
  const undecided = conversation.questions.filter(isUndecided)
  const questions = conversation.questions.map((question) => {
    const theirs = undecided.filter(({ addressee }) => sameLogin(addressee, question.addressee))
    const putLast = timesAsked(conversation, question.addressee).at(-1)?.number
    const hasTurn = question === (theirs.find(({ number }) => number === putLast) ?? theirs[0])
    return hasTurn
      ? transition(question, 'takeTurn', { round: question.round + 1 })
      : transition(question, 'waitForTurn')
  })
  return { ...conversation, stage: 'turnsGiven', questions }
}

/** Whether an unanswered question lost its wording, and since then none has been asked and nobody has written. */
export function hasLostQuestion(conversation: Conversation): boolean {
  const { questions } = conversation
  const now = textVersionOf(conversation)
  return questions.some(
    ({ lostAt, asked }) =>
      lostAt !== null &&
      now.at <= lostAt &&
      now.body === asked.body &&
      !questions.some((later) => timeAsked(conversation, later) >= lostAt),
  )
}

/** How many questions count towards `questions.max`. A `recheck` starts the count again. */
export function countedQuestions(conversation: Conversation): number {
  const recheck = lastCommand(conversation, 'recheck')?.comment
  return conversation.questions.filter((question) => !recheck || timeAsked(conversation, question) > recheck.created)
    .length
}

interface Asking {
  conversation: ConversationAt<'turnsGiven'>
  /** Why a point whose turn has come was not asked. */
  stoppedBy?: 'limit' | 'nobodyToAsk'
}

/** Asks the pending points whose turn has come. */
export function askNextQuestions(start: ConversationAt<'turnsGiven'>): Asking {
  const { team, settings } = start
  const isJudgementFresh = hasSeenAnswers(start)
  let conversation = start
  for (const point of pendingPoints(start)) {
    const addressee = (team.find(point.addressee) ?? team.reporter)?.login
    if (addressee === undefined) return { conversation, stoppedBy: 'nobodyToAsk' }
    if (!hasTurn(conversation, { ...point, addressee }, isJudgementFresh)) continue
    if (countedQuestions(conversation) >= settings.questions.max) return { conversation, stoppedBy: 'limit' }
    conversation = withQuestion(conversation, toQuestion(conversation, { ...point, addressee }), point.replaces)
    // The replaced question no longer takes up its addressee's turn, nor covers any point.
    if (point.replaces !== null) return askNextQuestions(giveTurns(conversation))
  }
  return { conversation }
}

function hasTurn({ questions }: Conversation, point: RatedPoint, isJudgementFresh: boolean): boolean {
  const replaced = questions.find(({ number }) => number === point.replaces)
  if (replaced && !isUndecided(replaced)) return false
  const others = questions.filter((question) => isUndecided(question) && question !== replaced)
  if (point.independent || replaced) return !others.some(({ addressee }) => sameLogin(addressee, point.addressee))
  // An answer may change a dependent point, so it is asked only straight after a call that saw every answer.
  return isJudgementFresh && others.length === 0
}
