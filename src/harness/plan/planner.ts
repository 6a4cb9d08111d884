import type { Codebase } from '../../code/index.ts'
import { oneLine } from '../../lib/text.ts'
import type { Model } from '../../model/client.ts'
import { ask } from './ask.ts'
import { listsIn, withoutLists } from './author-lists.ts'
import { type CodeTools, openCode } from './code.ts'
import { optionsText, sameQuestion } from './decisions.ts'
import { findCheck, type NamedChecks } from './named-checks.ts'
import { type Draft, detailOf, stepOf } from './new-plan.ts'
import { hasText, isGlob, NO_CODE, type PlanReply, planPrompt, type Request, type ShownCode } from './planner-prompt.ts'
import { redacted } from './text.ts'

const MOST_LOOKS = 2
/** Room that the code leaves for a repair call, which holds the first reply too. */
const REPAIR_TOKENS = 1500

export interface Planner extends CodeTools {
  model: Model
  /** The agent that will do the work, if it is known. */
  agent?: { checks: NamedChecks } | undefined
}

export const checksOf = ({ agent, redact }: Planner): NamedChecks => redacted(agent?.checks ?? {}, redact)

/** Plans a request against the checkout at `root`. */
export async function draftPlan(planner: Planner, root: string, request: Request): Promise<Draft> {
  const codebase = await openCode(root, planner)
  const reply = await askWithCode(planner, codebase, request)
  const unread = [...(request.unread ?? []), ...codebase.unread.map(({ reason }) => `the code (${reason})`)]
  return redacted({ ...toDraft(request, reply, checksOf(planner)), unread }, planner.redact)
}

/** Shows the files that triage named and the code that matches best, and then what the model asks to see. */
async function askWithCode(planner: Planner, codebase: Codebase, request: Request): Promise<PlanReply> {
  const { model } = planner
  const checks = checksOf(planner)
  const fits = (code: ShownCode) => model.fits(planPrompt(request, code, checks), REPAIR_TOKENS)
  const query = request.query ?? { title: request.title, text: request.description }
  const overview = await codebase.overview(query)
  let { excerpts } = overview
  const notFound: string[] = []
  let wanted = request.files ?? []
  for (let looks = 0; ; looks++) {
    if (wanted.length) {
      const found = await codebase.look(wanted, excerpts, query)
      // What was asked for by name comes first, so that it is the last to be cut.
      excerpts = [...found.excerpts, ...excerpts]
      notFound.push(...found.notFound)
    }
    const mayLook = looks < MOST_LOOKS && codebase.unread.length === 0
    const code = await cutToFit({ map: overview.map, excerpts, notFound, isCut: false, mayLook }, fits)
    const reply = await ask(model, planPrompt(request, code, checks))
    wanted = reply.look?.filter(hasText) ?? []
    if (!code.mayLook || !wanted.length) return reply
  }
}

/** The request goes whole, and the code takes the room that is left. The prompt says when it is cut. */
async function cutToFit(code: ShownCode, fits: (code: ShownCode) => Promise<boolean>): Promise<ShownCode> {
  let shown = code
  while (!(await fits(shown))) {
    if (!shown.excerpts.length) return NO_CODE
    shown = { ...shown, excerpts: shown.excerpts.slice(0, -1), isCut: true }
  }
  return shown
}

/** The model says which lists are steps, and code copies them, so that it cannot reword them. */
function toDraft(request: Request, reply: PlanReply, checks: NamedChecks): Draft {
  const lists = listsIn(request.description)
  const stepLists = lists.filter((list, at) => reply.stepLists?.includes(at + 1) ?? list.looksLikeSteps)
  const given = stepLists.flatMap(({ items }) => items.map((item) => stepOf(item)))
  const added = reply.tasks
    .filter(({ title }) => hasText(title))
    .map((task) => ({ title: oneLine(task.title), detail: detailOf(task.detail, task.expected_outcome) }))
    .filter(({ title }) => !given.some((step) => step.title.toLowerCase() === title.toLowerCase()))
  const steps = [...given, ...added]
  const open = reply.decisions
    .map(({ question, options }) => ({ question, options: optionsText(options) }))
    .filter((row) => hasText(row.question) && !request.decisions.some((known) => sameQuestion(known, row)))
  const picked = new Set(reply.checks?.flatMap((name) => findCheck(name, checks) ?? []))
  return {
    title: request.title,
    goal: request.goal || reply.goal,
    isGoalAgreed: Boolean(request.goal),
    acceptance: request.acceptance?.length ? request.acceptance : reply.acceptance.filter(hasText),
    request: withoutLists(request.description, stepLists, '(These steps are the tasks of this plan.)'),
    scope: reply.scope.filter(isGlob),
    outOfScope: reply.outOfScope.filter(isGlob),
    notToDo: reply.notToDo.filter(hasText),
    files: request.files,
    checks: Object.keys(checks).length ? [...picked] : undefined,
    decisions: [...request.decisions, ...open],
    // A small job is one task.
    steps: steps.length ? steps : [stepOf(request.title)],
  }
}
