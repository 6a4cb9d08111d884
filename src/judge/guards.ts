import { isWrongLanguage } from '../model/language.ts'
import { languageName } from '../model/language-name.ts'
import type { Conversation, Person, Reply } from '../triage/index.ts'
import { addresseeOf, isUnfounded, wasWritten } from '../triage/index.ts'

/** What a repair call should mend. Only text that will be posted is worth one. */
export async function triageFaults(conversation: Conversation, reply: Reply): Promise<string[]> {
  const { team, settings } = conversation
  const faults = reply.answers.flatMap((answer, at) => answerFault(conversation, answer, `answers.${at}`))
  if (!reply.feasible) return [...faults, ...(await languageFault(reply.obstacle ?? '', team.lead, 'obstacle'))]

  for (const [at, point] of reply.questions.entries()) {
    if (point.risk < settings.questions.minRisk) continue
    const addressee = addresseeOf(conversation, point)
    if (point.quote && !wasWritten(conversation, point.quote)) {
      faults.push(`questions.${at}.quote is not in the issue. Copy its exact words, or use null.`)
    }
    if (!addressee) faults.push(`questions.${at}.addressee must be the login of a member, the reporter or the lead.`)
    const text = [point.question, ...point.options].map((line) => line.replaceAll('\n', ' ')).join('\n')
    faults.push(...(await languageFault(text, addressee ?? team.reporter, `questions.${at} and its options`)))
  }
  return faults
}

function answerFault(conversation: Conversation, answer: Reply['answers'][number], where: string): string[] {
  if (isUnfounded(conversation, answer)) {
    return [
      `${where}.evidence is not in what people wrote after the question. Copy their exact words, or drop the entry.`,
    ]
  }
  const isBlank = answer.status === 'answered' && !answer.decision?.trim() && !answer.option
  return isBlank ? [`${where}.decision must state the choice.`] : []
}

async function languageFault(text: string, reader: Person | undefined, where: string): Promise<string[]> {
  if (!reader || !(await isWrongLanguage(text, reader.language))) return []
  return [`${where} must be wholly in ${languageName(reader.language)}, for ${reader.login}.`]
}
