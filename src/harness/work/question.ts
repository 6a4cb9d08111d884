import { z } from 'zod'
import { postOnce } from '../../app/post-once.ts'
import { Fault } from '../../lib/errors.ts'
import { isWrongLanguage } from '../../model/language.ts'
import { languageName } from '../../model/language-name.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import type { Conversation } from '../../triage/index.ts'
import { countedQuestions, toQuestion } from '../../triage/index.ts'
import { ask } from '../plan/ask.ts'
import { type Decision, optionsList } from '../plan/decisions.ts'
import type { Worker } from './worker.ts'

const wording = z.object({ question: z.string(), options: z.array(z.string()) })
type Wording = z.output<typeof wording>

/** Why the issue can take no question, if it cannot. */
export function whyNotAsk(conversation: Conversation): string | undefined {
  if (!conversation.team.reporter) return 'there is nobody to ask'
  return countedQuestions(conversation) >= conversation.settings.questions.max
    ? 'the question limit is reached'
    : undefined
}

/** Puts an open row to the reporter as an ordinary question, which the service tracks from then on. */
export async function askReporter(worker: Worker, conversation: Conversation, row: Decision): Promise<void> {
  const { login: addressee = '', language = '' } = conversation.team.reporter ?? {}
  const words = await inLanguage(worker, { question: row.question, options: optionsList(row.options) }, language)
  const question = toQuestion(conversation, { ...words, addressee, quote: null, recommended: null })
  await postOnce(worker, conversation.issue.id, { ...question, unread: [], origin: row.question })
}

/** A question in the wrong language is better than none. */
async function inLanguage({ model, say }: Worker, original: Wording, language: string): Promise<Wording> {
  if (!(await isWrongLanguage([original.question, ...original.options].join('\n'), language))) return original
  const isWhole = ({ question, options }: Wording) =>
    options.length === original.options.length && [question, ...options].every((text) => text.trim())
  try {
    const translated = await ask(model, {
      name: 'translation',
      system: renderPrompt('translate', { language: languageName(language) }),
      content: [JSON.stringify(original)],
      schema: wording,
      faults: (reply) => (isWhole(reply) ? [] : [`Give the question and exactly ${original.options.length} options.`]),
    })
    return isWhole(translated) ? translated : original
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    say(`The question goes out untranslated. ${error.message}`)
    return original
  }
}
