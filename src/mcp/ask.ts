import pLimit from 'p-limit'
import { z } from 'zod'
import { askQuestion } from '../app/ask.ts'
import { Fault, UsageError } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import { maskSecrets } from '../lib/secret-scan.ts'
import type { Model } from '../model/client.ts'
import { isOurs } from '../triage/index.ts'
import { ShownQuestion, showQuestion } from './question.ts'
import { type Connections, defineTool, IssueId } from './tool.ts'

const NEXT_STEP: Record<z.output<typeof ShownQuestion>['state'], string> = {
  open: 'An answer may take hours. Leave the work that depends on it, and call get_task later to see it.',
  answered: 'It has been answered. Follow the answer.',
  withdrawn: 'It was closed with no answer. Call get_task to see what is assumed.',
}

/** Clients call tools side by side, and two calls that both read before either writes would both post. */
const oneAtATime = pLimit(1)

export const ask = defineTool({
  name: 'ask',
  title: 'Ask a person',
  description:
    'Posts a question on an issue, to its reporter or the lead, in their language. Use it for a choice that changes ' +
    'what users get and that neither the task nor the code settles. Ask one thing, in plain words and with no code: ' +
    'all who can read the issue will see it. It returns at once, and the issue is not ready until there is an ' +
    'answer, which get_task then shows. The same question is posted only once.',
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true },
  inputSchema: z.object({
    issueId: IssueId,
    question: z
      .string()
      .trim()
      .min(1)
      .max(1000)
      .describe('One question, which someone who is no programmer can answer.'),
    options: z
      .array(z.string().trim().min(1).max(500))
      .max(9)
      .default([])
      .describe('Two to four possible answers, each with its consequence. They are numbered for you.'),
    to: z.enum(['reporter', 'lead']).default('reporter').describe('The lead is for technical or team matters.'),
  }),
  outputSchema: z.object({ result: z.enum(['posted', 'asked before']), question: ShownQuestion, next: z.string() }),

  async run({ issueId, question, options, to }, connections, signal) {
    await requireOurAccount(connections)
    // An agent reads files that hold secrets which this process does not know.
    const masked = (text: string) => maskSecrets(connections.redact(text))
    const asked = { question: await masked(question), options: await Promise.all(options.map(masked)), to }
    const outcome = await oneAtATime(() => {
      signal.throwIfAborted()
      return askQuestion({ ...connections, model: translator(connections) }, issueId, asked)
    })
    if (outcome.result === 'refused') {
      throw new UsageError(`The question was not posted, since ${outcome.reason}. Put it to the person you work with.`)
    }
    const shown = showQuestion(outcome.question)
    return { result: outcome.result, question: shown, next: NEXT_STEP[shown.state] }
  },
})

/** A marker counts only in a comment by the bot or an agent, so anyone else's question would never be tracked. */
async function requireOurAccount({ youtrack, settings }: Connections): Promise<void> {
  const login = await withRetries(youtrack.me)
  if (isOurs(settings, login)) return
  throw new UsageError(
    `The question was not posted, since YOUTRACK_TOKEN belongs to ${login}, who is neither the bot nor an agent. ` +
      "Use the token of the bot, or of an account that is an agent's `login` in the config.",
  )
}

/** An agent's machine may have no key for the model. A `Fault` has the question posted as it was written. */
function translator({ model, meter }: Connections): Model {
  return {
    ...model,
    ask: (prompt) =>
      model.ask(prompt, { meter }).catch((error) => {
        throw error instanceof UsageError ? new Fault('model', error.message) : error
      }),
  }
}
