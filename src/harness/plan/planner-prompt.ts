import { z } from 'zod'
import type { CodeQuery, Excerpt } from '../../code/index.ts'
import type { Part, Prompt } from '../../model/prompt.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import { listsIn } from './author-lists.ts'
import type { DecisionDraft } from './decisions.ts'
import { findCheck, type NamedChecks } from './named-checks.ts'
import { glob } from './partial.ts'
import type { Step } from './plan-file.ts'

/** What is to be planned: an issue, or a Markdown file. */
export interface Request {
  title: string
  description: string
  /** An issue as triage shows it, with its discussion, files and images. It stands in place of the description. */
  context: Part[]
  /** The attachments and issues that are missing from `context`. */
  unread?: string[] | undefined
  /** What triage has settled, assumed or is still asking. */
  decisions: DecisionDraft[]
  goal?: string | undefined
  acceptance?: string[] | undefined
  /** What triage searched the code for. By default, the title and the description. */
  query?: CodeQuery | undefined
  /** The paths that triage expects the work to touch. */
  files?: string[] | undefined
  /** A plan of this request that was carried out before the request changed. */
  finished?: { stateLog: string; steps: Step[] } | undefined
  /** A plan of this request that the lead did not approve. */
  refused?: { scope: string[]; steps: Step[] } | undefined
  /** What the lead said against earlier plans. */
  objections?: string[] | undefined
}

/** What the planner is shown of the repository. */
export interface ShownCode {
  map: string
  excerpts: Excerpt[]
  notFound: string[]
  /** Whether some of the code that was found did not fit. */
  isCut: boolean
  mayLook: boolean
}

export const NO_CODE: ShownCode = { map: '', excerpts: [], notFound: [], isCut: true, mayLook: false }

const planReply = z.object({
  look: z.array(z.string()).nullable().default(null),
  goal: z.string(),
  acceptance: z.array(z.string()),
  scope: z.array(z.string()),
  outOfScope: z.array(z.string()),
  notToDo: z.array(z.string()),
  checks: z.array(z.string()).nullable().default(null),
  stepLists: z.array(z.int()).nullable(),
  tasks: z.array(z.object({ title: z.string(), detail: z.string(), expected_outcome: z.string() })),
  decisions: z.array(z.object({ question: z.string(), options: z.array(z.string()) })),
})

export type PlanReply = z.output<typeof planReply>

export const isGlob = (text: string) => glob.safeParse(text).success
export const hasText = (text: string) => text.trim() !== ''

export function planPrompt(request: Request, code: ShownCode, checks: NamedChecks): Prompt<PlanReply> {
  const values = {
    ...request,
    code,
    checks: Object.entries(checks).map(([name, command]) => ({ name, command })),
    decisions: request.decisions.map(({ question, decision = 'not decided yet' }) => ({ question, decision })),
    lists: listsIn(request.description).map(({ label, items, looksLikeSteps }, at) => ({
      number: at + 1,
      label,
      count: items.length,
      first: items[0]?.split('\n')[0],
      looksLikeSteps,
    })),
  }
  return {
    name: 'plan',
    system: renderPrompt('plan'),
    content: [...request.context, renderPrompt('plan-request', values)],
    schema: planReply,
    faults: (reply) => (code.mayLook && reply.look?.some(hasText) ? [] : faultsIn(reply, checks)),
  }
}

function faultsIn(reply: PlanReply, checks: NamedChecks): string[] {
  const badGlobs = [...reply.scope, ...reply.outOfScope].filter((text) => !isGlob(text))
  const badChecks = (reply.checks ?? []).filter((name) => hasText(name) && !findCheck(name, checks))
  return [
    ...badGlobs.map((text) => `${JSON.stringify(text)} is not a glob.`),
    ...badChecks.map((name) => `${JSON.stringify(name)} is not the name of a listed check.`),
  ]
}
