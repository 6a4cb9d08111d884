// What the model says about posted questions counts only as far as people's own words bear it out.
import {
  type Answer,
  allows,
  type Conversation,
  type Finding,
  findEvidence,
  hashOf,
  holdsPassage,
  isUndecided,
  latestText,
  ownWords,
  type Question,
  type RatedPoint,
  sameLogin,
  samePoint,
  wasWritten,
  wordsOf,
} from '../../triage/index.ts'
import type { ReportedAnswer } from '../reply.ts'

/** The option's number, if the question has such an option. */
export const validOption = (options: string[], number: number | null) => (number && options[number - 1] ? number : null)

/** The question with this number; or, if it has been put again, the one that stands in its place. */
function currentQuestion(conversation: Conversation, number: number): Question | undefined {
  const named = conversation.questions.find((question) => question.number === number)
  if (!named || named.removed) return undefined
  if (named.replacedBy !== null && named.replacedBy > number) return currentQuestion(conversation, named.replacedBy)
  return conversation.questions.findLast((question) => samePoint(question, named))
}

/** Whether the model claims that people's new text changes a question, in words that they did not write. */
export function isUnfounded(conversation: Conversation, reported: ReportedAnswer): boolean {
  const question = currentQuestion(conversation, reported.question)
  if (!question || !latestText(conversation, question)) return false
  if (reported.evidence && findEvidence(conversation, reported.evidence, question)) return false
  if (isUndecided(question)) return reported.status !== 'open'
  if (question.state !== 'decided') return false
  if (reported.status !== 'answered') return true
  // Models like to list a settled answer again, with its old evidence.
  const { text, option } = question.decision ?? {}
  const isSameChoice = reported.decision === text || (reported.option !== null && reported.option === option)
  return !isSameChoice && !(reported.evidence && wasWritten(conversation, reported.evidence))
}

/** The team has a say on every question. Anyone else has it on their own, until someone on the team has decided that. */
function hasSay(
  { team, issue }: Conversation,
  { addressee, state, decision, overturned }: Question,
  { by, source }: Finding,
): boolean {
  // The tracker does not say who edited the issue's own text. Mostly it is the reporter.
  const author = source ? by : issue.reporter
  if (team.isOnTeam(author)) return true
  if (!source && team.isGuest(author)) return sameLogin(addressee, author) && !decision?.by
  // A decision of the team's that is in dispute is still theirs.
  if (state !== 'decided' && overturned && team.isOnTeam(overturned.whose)) return false
  if (state !== 'decided') return !source || sameLogin(addressee, author)
  if (!decision?.by) return !source || sameLogin(addressee, author)
  return sameLogin(decision.by, author)
}

const NOT_UNDERSTOOD =
  /(?:n['’]?t|not) (?:understand|get|follow|sure what)|unclear|не (?:поня|понима|зрозум|розумі)|непонятн|незрозум|no (?:entiendo|entend)|não entend|verstehe? .{0,20}nicht|comprends pas|nie rozumiem|anlamadım|わかりません|分かりません|모르겠|不明白|不懂/iu

/** Someone who only asks back, or says that they do not understand, has made nothing moot. */
function isAskingBack(evidence: string, comment: string): boolean {
  const sentences = comment.match(/[^.!?。！？\n]+[.!?。！？]*/g) ?? []
  const cited = sentences.filter((sentence) => holdsPassage(sentence, evidence) || holdsPassage(evidence, sentence))
  return cited.length > 0 && cited.every((sentence) => /[?？]/.test(sentence) || NOT_UNDERSTOOD.test(sentence))
}

/** The point of the reply that asks a withdrawn question again, whatever its risk. */
function successorOf(question: Question, saysWhatHolds: boolean, points: RatedPoint[]): RatedPoint | undefined {
  const optionsOf = ({ options }: Pick<Question, 'options'>) => wordsOf(options.join(' '))
  const free = points.filter(({ replaces }) => replaces === null)
  const same =
    free.find(
      (point) =>
        samePoint(point, question) || (question.options.length > 0 && optionsOf(point) === optionsOf(question)),
    ) ??
    free.find(({ quote }) => quote !== null && question.quote !== null && wordsOf(quote) === wordsOf(question.quote))
  // A model that finds a question moot says what holds now. One that does not has put it another way.
  return same ?? (saysWhatHolds ? undefined : free.toSorted((a, b) => b.risk - a.risk)[0])
}

/** Whether the model withdraws a question, and neither says what holds now nor asks it again. */
export const isBareWithdrawal = (conversation: Conversation, reported: ReportedAnswer, points: unknown[]): boolean =>
  reported.status === 'withdrawn' &&
  !reported.decision?.trim() &&
  points.length === 0 &&
  conversation.questions.some((question) => question.number === reported.question && isUndecided(question))

function whoIsOverturned({ state, decision }: Question, { by, source, mark }: Finding): Answer['overturned'] {
  if (state !== 'decided' || !decision?.by || sameLogin(decision.by, by)) return null
  return { id: hashOf(source, mark), whose: decision.by, by, option: decision.option }
}

interface Reading {
  answer?: Answer
  /** The point that is asked in place of the question with this number. */
  replacement?: { point: RatedPoint; number: number }
}

function readAnswer(conversation: Conversation, reported: ReportedAnswer, points: RatedPoint[]): Reading {
  const question = currentQuestion(conversation, reported.question)
  if (!question) return {}
  const isDecided = question.state === 'decided'
  const option = reported.status === 'answered' ? validOption(question.options, reported.option) : null
  const text = reported.decision?.trim() || (option && question.options[option - 1]) || ''

  const answer = (state: Answer['state'], finding: Finding, evidence: string): Answer => {
    const answeredAt = finding.source ? finding.mark.at : conversation.issue.updated
    const decision = { ...finding, answeredAt, text, option, evidence, byNumber: false, sources: [] }
    const { number, usedReactions } = question
    return { question: number, state, decision, overturned: whoIsOverturned(question, finding), usedReactions }
  }

  // A decision that the model doubts without anyone's words is neither kept nor replaced: the question is put again.
  const latest = isDecided && isUnfounded(conversation, reported) && latestText(conversation, question)
  if (latest) return { answer: answer('open', latest, conversation.issue.summary) }
  const { evidence } = reported
  const finding = evidence && findEvidence(conversation, evidence, question)
  if (!finding) return {}

  if (reported.status === 'answered') {
    const isPickedAgain =
      isDecided && option !== null && option === question.decision?.option && !hasSay(conversation, question, finding)
    if (!text || text === question.decision?.text || isPickedAgain) return {}
    if (hasSay(conversation, question, finding)) return { answer: answer('decided', finding, evidence) }
  }
  // The goal may follow the words of someone with no say, so whoever decided is asked to confirm.
  const reopening = isDecided ? { answer: answer('open', finding, evidence) } : {}
  if (reported.status !== 'withdrawn' || !hasSay(conversation, question, finding)) return reopening
  if (question.number !== reported.question || !allows(question, 'makeMoot')) return {}

  const comment = conversation.remarks.find(({ id }) => id === finding.source?.id)
  const asksBack = isAskingBack(evidence, ownWords(comment?.text ?? evidence))
  const point = successorOf(question, text !== '' && !asksBack, points)
  // The question stays open until the one in its place is posted. The same words to the same person would be a duplicate.
  const isRepeat = point && samePoint(point, question) && sameLogin(point.addressee, question.addressee)
  if (point) return isRepeat ? reopening : { ...reopening, replacement: { point, number: question.number } }
  return asksBack ? reopening : { answer: answer('moot', finding, evidence) }
}

/** The answers that code can stand behind, and the points with those that replace a question marked as such. */
export function checkAnswers(conversation: Conversation, reported: ReportedAnswer[], raised: RatedPoint[]) {
  const answers: Answer[] = []
  let points = raised
  for (const each of reported) {
    const { answer, replacement } = readAnswer(conversation, each, points)
    if (answer) answers.push(answer)
    points = points.map((point) =>
      point === replacement?.point ? { ...point, tier: 'ask', replaces: replacement.number } : point,
    )
  }
  return { answers, points }
}
