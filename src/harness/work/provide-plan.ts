import { cpSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { endingsOf } from '../../app/claims.ts'
import { FILES, PLANS, type Plan, planFolder } from '../plan/folder.ts'
import { withStatusLine } from '../plan/task-file.ts'
import { recordNewStep } from '../run/record.ts'
import { lastQuestionNumber } from './approval.ts'
import { forbiddenIn } from './forbidden-text.ts'
import { planIssue, replanIssue } from './issue-plan.ts'
import { type IssueJob, save } from './job.ts'

const CATCH_UP = {
  title: 'Bring the work in line with the changed issue',
  detail:
    'The goal, the "Done when" lines or the decisions changed while the tasks above were done. Read the latest ones in the working rules, and change the work and its tests so that it meets them.',
}

/** Gives the run a plan: the one that a person made in the checkout, the one on the branch, or a new one. */
export async function providePlan(job: IssueJob): Promise<void> {
  const { run, worker, state, progress } = job
  const { folder } = run
  if (progress.plan === 'made' && (folder.isActive() || folder.isCompleted())) return
  const exclude = [...(worker.exclude ?? []), ...(await filesWithRestrictedText(job))]
  const tools = { ...worker, redact: run.redact, exclude }
  if (progress.plan !== 'to replace') copyFromCheckout(job)
  if (!folder.isActive()) await planIssue(tools, state, folder)
  else if (progress.plan === 'to replace') await replanIssue(tools, state, folder)
  if (progress.start) folder.edit(FILES.tasks, withStatusLine('Base commit', progress.start))
  save(job, { plan: 'made', workedTo: undefined, approval: { askAfter: lastQuestionNumber(state.conversation) } })
}

/** As globs. The agent has yet to mend these, and a planner that read them would put the text into the new plan. */
async function filesWithRestrictedText(job: IssueJob): Promise<string[]> {
  if (!job.progress.restricted) return []
  const globs: string[] = []
  for (const path of job.run.tree.uncommitted(await job.run.repository.status())) {
    if (await forbiddenIn(job, path)) globs.push(`./${path}`)
  }
  return globs
}

/** The checkout keeps its copy. That is out of date once a run has worked on the plan. */
function copyFromCheckout({ run, worker, slug, state }: IssueJob): void {
  const source = planFolder(worker.repository.root, slug)
  const endings = endingsOf(state.conversation)
  const isOutdated = run.folder.isActive() ? endings.length > 0 : endings.some(({ about }) => about === 'finished')
  if (!source.isActive() || isOutdated) return
  const draft = join(run.folder.root, PLANS, 'active', `.${slug}.new`)
  const target = join(run.folder.root, run.folder.active)
  cpSync(source.path(), draft, { recursive: true })
  rmSync(target, { recursive: true, force: true })
  renameSync(draft, target)
}

/** Adds a last task, for work that was done to an earlier goal. */
export const addCatchUpTask = ({ run }: IssueJob, plan: Plan): void => recordNewStep(run.folder, plan, CATCH_UP)
