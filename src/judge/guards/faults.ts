import { isWrongLanguage } from '../../model/language.ts'
import { languageName } from '../../model/language-name.ts'
import { type Conversation, holdApplies, wasWritten } from '../../triage/index.ts'
import type { Material } from '../context/index.ts'
import { onlyLooks, type RaisedPoint, type Reply, type ReportedAnswer } from '../reply.ts'
import { isBareWithdrawal, isUnfounded } from './answers.ts'
import { createCodeCutter, withoutCode } from './code-lines.ts'
import { personNamed, tierOf } from './points.ts'
import { checkResponse } from './response.ts'
import { checkHold } from './shown.ts'

/** What a repair call should mend. Only text that will be posted is worth one. */
export async function findFaults(conversation: Conversation, reply: Reply, material: Material): Promise<string[]> {
  const { team, settings, judgement } = conversation
  const hold = checkHold(conversation, reply, material)
  const response = checkResponse(conversation, reply, material.code !== null)
  const isHeld = hold !== null && holdApplies(conversation, hold)
  const asked =
    reply.feasible && !isHeld
      ? [...reply.questions.entries()].filter(([, point]) => tierOf(point, settings) === 'ask')
      : []
  const wrongLanguages = await Promise.all([
    ...asked.map(([at, { today, question, options, addressee }]) => {
      const reader = personNamed(conversation, addressee) ?? team.reporter
      return languageFault(
        conversation,
        [question, ...options, ...(today ? [today] : [])],
        reader?.login,
        `questions.${at} and its options`,
      )
    }),
    reply.feasible ? [] : languageFault(conversation, [reply.obstacle ?? ''], team.lead?.login, 'obstacle'),
    hold
      ? languageFault(conversation, [hold.text, ...(hold.reason === 'done' ? [] : hold.items)], hold.to, 'hold')
      : [],
    response?.text ? languageFault(conversation, [response.text], response.to, 'response.text') : [],
  ])

  const hasReplies = conversation.remarks.length > 0 || conversation.questions.some(({ decision }) => decision)
  const misquotesPostponement = reply.hold?.reason === 'postponed' && !hold && hasReplies
  const needsGoal = reply.feasible && !isHeld && asked.length === 0 && !reply.goal?.trim() && !judgement?.goal
  const holdsCode =
    JSON.stringify(withoutCode(reply, (text) => text)) !==
    JSON.stringify(withoutCode(reply, createCodeCutter(conversation, material)))
  return [
    ...reply.answers.flatMap((answer, at) => answerFaults(conversation, answer, reply, `answers.${at}`)),
    ...asked.flatMap(([at, point]) => pointFaults(conversation, point, `questions.${at}`)),
    ...wrongLanguages.flat(),
    ...(onlyLooks(reply)
      ? ['You cannot look at more. Judge by what you have seen, and fill in the other fields.']
      : []),
    ...(misquotesPostponement
      ? ['hold.evidence is not in what the reporter or the team wrote or chose. Copy their exact words.']
      : []),
    ...(needsGoal ? ['goal must say what is true when the work is done.'] : []),
    ...(holdsCode ? ['It repeats a line from the repository. Describe the behaviour in your own words.'] : []),
  ]
}

function answerFaults(
  conversation: Conversation,
  answer: ReportedAnswer,
  { questions }: Reply,
  where: string,
): string[] {
  if (isUnfounded(conversation, answer)) {
    return [
      `${where}.evidence is not in what people wrote after the question. Copy their exact words, or drop the entry.`,
    ]
  }
  if (isBareWithdrawal(conversation, answer, questions)) {
    return [`${where} withdraws a question. Say in its decision what holds now, or ask it anew in questions.`]
  }
  const isBlank = answer.status === 'answered' && !answer.decision?.trim() && !answer.option
  return isBlank ? [`${where}.decision must state the choice.`] : []
}

function pointFaults(conversation: Conversation, { quote, addressee }: RaisedPoint, where: string): string[] {
  const faults = []
  if (quote && !wasWritten(conversation, quote))
    faults.push(`${where}.quote is not in the issue. Copy its exact words, or use null.`)
  if (conversation.team.reporter && !personNamed(conversation, addressee)) {
    faults.push(`${where}.addressee must be the login of a member, the reporter or the lead.`)
  }
  return faults
}

async function languageFault(
  { team }: Conversation,
  lines: string[],
  reader: string | null | undefined,
  where: string,
): Promise<string[]> {
  if (!reader) return []
  const language = team.languageOf(reader)
  const text = lines.map((line) => line.replaceAll('\n', ' ')).join('\n')
  return (await isWrongLanguage(text, language))
    ? [`${where} must be wholly in ${languageName(language)}, for ${reader}.`]
    : []
}
