import { z } from 'zod'
import { Fault } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import { oneLine } from '../lib/text.ts'
import type { Model } from '../model/client.ts'
import { isWrongLanguage } from '../model/language.ts'
import { languageName } from '../model/language-name.ts'
import { renderPrompt } from '../model/prompt-file.ts'
import {
  bodyOf,
  type Conversation,
  countedQuestions,
  createSourceFinder,
  type Question,
  toQuestion,
} from '../triage/index.ts'
import { readIssueState, type TrackerAccess } from './issue-state.ts'
import { postOnce } from './post-once.ts'

/** Triage may take the next question's number between our read and our write. */
const MOST_TRIES = 3

const wording = z.object({ question: z.string(), options: z.array(z.string()) })
type Wording = z.output<typeof wording>

export interface AgentQuestion extends Wording {
  /** Default: the reporter. */
  to?: 'reporter' | 'lead'
}

export type AskResult =
  /** The question as it stands on the issue, with its number, its addressee and any decision. */
  | { result: 'posted' | 'asked before'; question: Question }
  /** `reason` is a clause, such as "the question limit is reached". */
  | { result: 'refused'; reason: string }

/**
 * Posts an agent's question as an ordinary one, in its addressee's language. The service tracks it from then on.
 * A question that the issue already has is not posted again.
 */
export async function askQuestion(
  tools: TrackerAccess & { model: Model },
  issueId: string,
  asked: AgentQuestion,
): Promise<AskResult> {
  let translated: Wording | undefined
  for (let tries = 0; ; tries++) {
    const { conversation, status, reason } = await readIssueState(tools, issueId)
    const found = findQuestion(conversation, asked.question)
    if (found) return { result: tries === 0 ? 'asked before' : 'posted', question: found }
    if (tries === MOST_TRIES) throw new Fault('youtrack', 'The question could not be posted.', { transient: true })

    const addressee = conversation.team[asked.to ?? 'reporter']
    if (status === 'ignored' || status === 'paused') return refused(`the issue is ${status} (${reason})`)
    if (!addressee) return refused('there is nobody to ask')
    if (countedQuestions(conversation) >= tools.settings.questions.max) return refused('the question limit is reached')

    translated ??= await inLanguage(tools.model, asked, addressee.language)
    const point = { ...translated, addressee: addressee.login, quote: null, recommended: null }
    // Triage takes the question's words back if one of these is restricted later.
    const texts = [asked.question, ...asked.options, translated.question, ...translated.options]
    const repeated = createSourceFinder(bodyOf(conversation.issue), conversation.remarks)(texts)
    const sources = { quote: [], wording: [...new Set([...(conversation.judgement?.sources ?? []), ...repeated])] }
    const question = { ...toQuestion(conversation, { ...point, sources }), unread: [], origin: asked.question }
    await postOnce(tools, conversation.issue.id, question)
  }
}

const refused = (reason: string): AskResult => ({ result: 'refused', reason })

/** The issue's question with these words, whatever language it was posted in. */
export function findQuestion({ questions }: Conversation, text: string): Question | undefined {
  const comparable = (words: string) => oneLine(words).toLowerCase()
  return questions.findLast(({ origin, question }) => comparable(origin ?? question) === comparable(text))
}

/** If the translation fails, the original is posted: a question in the wrong language is better than none. */
async function inLanguage(model: Model, { question, options }: Wording, language: string): Promise<Wording> {
  const original = { question, options }
  if (!(await isWrongLanguage([question, ...options].join('\n'), language))) return original
  const isWhole = (reply: Wording) =>
    reply.options.length === options.length && [reply.question, ...reply.options].every((text) => text.trim())
  const prompt = {
    name: 'translation',
    system: renderPrompt('translate', { language: languageName(language) }),
    content: [JSON.stringify(original)],
    schema: wording,
    faults: (reply: Wording) => (isWhole(reply) ? [] : [`Give the question and exactly ${options.length} options.`]),
  }
  try {
    const { reply } = await withRetries(() => model.ask(prompt))
    return isWhole(reply) ? reply : original
  } catch (error) {
    if (error instanceof Fault) return original
    throw error
  }
}
