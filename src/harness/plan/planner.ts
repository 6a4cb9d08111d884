import { z } from 'zod'
import { oneLine } from '../../lib/text.ts'
import type { Model } from '../../model/client.ts'
import type { Part, Prompt } from '../../model/prompt.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import { ask } from './ask.ts'
import { type AuthorList, listsIn, withoutLists } from './author-lists.ts'
import { type DecisionDraft, optionsText, sameQuestion } from './decisions.ts'
import { type Draft, detailOf, stepOf } from './new-plan.ts'
import { outlineOf } from './outline.ts'
import { glob } from './partial.ts'

/** What is to be planned: an issue, or a Markdown file. */
export interface Request {
  title: string
  description: string
  /** An issue as triage shows it, with its discussion, files and images. It stands in place of the description. */
  context: Part[]
  /** What triage has settled or is still asking. */
  decisions: DecisionDraft[]
  goal?: string | undefined
  acceptance?: string[] | undefined
}

const planReply = z.object({
  goal: z.string(),
  acceptance: z.array(z.string()),
  scope: z.array(z.string()),
  outOfScope: z.array(z.string()),
  notToDo: z.array(z.string()),
  stepLists: z.array(z.int()).nullable(),
  tasks: z.array(z.object({ title: z.string(), detail: z.string(), expected_outcome: z.string() })),
  decisions: z.array(z.object({ question: z.string(), options: z.array(z.string()) })),
})

const isGlob = (text: string) => glob.safeParse(text).success
const hasText = (text: string) => text.trim() !== ''

export const planPrompt = (request: Request, files: string[]): Prompt<z.output<typeof planReply>> => ({
  name: 'plan',
  system: renderPrompt('plan'),
  content: [
    ...request.context,
    renderPrompt('plan-request', requestValues(request, listsIn(request.description), files)),
  ],
  schema: planReply,
  faults: ({ scope, outOfScope }) =>
    [...scope, ...outOfScope].filter((text) => !isGlob(text)).map((text) => `${JSON.stringify(text)} is not a glob.`),
})

/** The model says which lists are steps, and code copies them, so that it cannot reword them. */
export async function draftPlan(model: Model, request: Request, files: string[]): Promise<Draft> {
  const lists = listsIn(request.description)
  const reply = await ask(model, planPrompt(request, files))
  const given = lists.filter((list, at) => reply.stepLists?.includes(at + 1) ?? list.looksLikeSteps)
  const own = given.flatMap(({ items }) => items.map((item) => stepOf(item)))
  const added = reply.tasks
    .filter(({ title }) => hasText(title))
    .map(({ title, detail, expected_outcome }) => ({
      title: oneLine(title),
      detail: detailOf(detail, expected_outcome),
    }))
    .filter(({ title }) => !own.some((step) => step.title.toLowerCase() === title.toLowerCase()))
  const open = reply.decisions
    .map(({ question, options }) => ({ question, options: optionsText(options) }))
    .filter((row) => hasText(row.question) && !request.decisions.some((known) => sameQuestion(known, row)))
  const steps = [...own, ...added]
  return {
    title: request.title,
    goal: request.goal || reply.goal,
    acceptance: request.acceptance?.length ? request.acceptance : reply.acceptance.filter(hasText),
    request: withoutLists(request.description, given, '(These steps are the tasks of this plan.)'),
    scope: reply.scope.filter(isGlob),
    outOfScope: reply.outOfScope.filter(isGlob),
    notToDo: reply.notToDo.filter(hasText),
    decisions: [...request.decisions, ...open],
    // A small job is one task.
    steps: steps.length ? steps : [stepOf(request.title)],
  }
}

const requestValues = (request: Request, lists: AuthorList[], files: string[]) => ({
  ...request,
  files: outlineOf(files),
  decisions: request.decisions.map(({ question, decision }) => ({ question, decision: decision ?? 'not decided yet' })),
  lists: lists.map(({ label, items, looksLikeSteps }, at) => ({
    number: at + 1,
    label,
    count: items.length,
    first: items[0]?.split('\n')[0],
    looksLikeSteps,
  })),
})
