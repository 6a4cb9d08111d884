import { setTimeout as sleep } from 'node:timers/promises'
import { askQuestion } from '../../app/ask.ts'
import { isReady, readIssueState } from '../../app/issue-state.ts'
import { UsageError } from '../../lib/errors.ts'
import { type Decision, decisionId, isOpen, optionsList } from '../plan/decisions.ts'
import type { Plan } from '../plan/folder.ts'
import type { Task } from '../plan/task-file.ts'
import { runChecksInTree } from '../run/checks-in-tree.ts'
import { type Problems, summaryOf } from '../run/problems.ts'
import { lastChecksOf, type TaskEnd } from '../run/record.ts'
import { checkPlan } from '../run/start.ts'
import { noteFilesOfChecks, type Repair, takeTask } from '../run/task.ts'
import { approvalOf, askForApproval } from './approval.ts'
import { backgroundOf } from './background.ts'
import { Blocker, blockerOfTask } from './blocker.ts'
import { type Changes, commitTask, commitWork, sortChanges, subjectOf } from './commit-work.ts'
import { deliver } from './deliver.ts'
import { moveIssue } from './ending.ts'
import { interruptionOf } from './interruption.ts'
import { carryOver } from './issue-plan.ts'
import { headOf, type IssueJob, issueOf, save } from './job.ts'
import { addCatchUpTask, providePlan } from './provide-plan.ts'
import { requirementsHash } from './requirements.ts'
import { removeRestrictedText, requireNothingRestricted, TextRestricted } from './restricted-text.ts'
import { prepareWorktree } from './setup.ts'
import { reopenPlan, verifyWork } from './verify.ts'

/** Triage takes seconds. Past this it is down or busy, and the worker's time is better spent on another issue. */
const TRIAGE_WAIT_MS = 30_000
const TRIAGE_POLL_MS = 500
/** Each plan is paid for, so a source that keeps turning out to be restricted must not bring plans without end. */
const MOST_NEW_PLANS = 5

/** The run is not over: the claim holds, and the worker goes on with it later. */
export interface SetAside {
  end: 'waiting' | 'paused'
  report: string
}

export interface Delivered {
  end: 'done'
  url: string | undefined
}

/** What one pass through the steps hands to the next. */
interface Session {
  /** Do one task and stop. */
  step: boolean
  isPlanChecked: boolean
  /** How often the plan has been replaced. */
  newPlans: number
  /** How often the agent has been called for the latest task. */
  attempts: number
  /** What the last verification found, until it is fed back. */
  problems?: Problems | undefined
  delivered?: Delivered | undefined
}

/** Takes a run from wherever it stands to its delivery. The issue is read again before each step. Throws a `Blocker`. */
export async function advance(job: IssueJob, step: boolean): Promise<Delivered | SetAside> {
  const session: Session = { step, isPlanChecked: false, newPlans: 0, attempts: 1 }
  await moveIssue(job)
  // A new plan is shown the one that was finished before it.
  await removeRestrictedText(job, job.state.conversation)
  await providePlan(job)
  for (;;) {
    try {
      const end = (await confirmIssue(job)) ?? (await nextStep(job, session))
      if (end) return end
    } catch (error) {
      if (!(error instanceof TextRestricted)) throw error
    }
  }
}

/** Waits for triage if people have written. If the issue is still ready, the job gets it as it is now. */
async function confirmIssue(job: IssueJob): Promise<SetAside | undefined> {
  const { worker, progress, run } = job
  const deadline = Date.now() + TRIAGE_WAIT_MS
  for (let reads = 0; ; reads++) {
    const state = await readIssueState(worker, progress.issue)
    const interruption = interruptionOf(worker, progress, state)
    if (interruption) throw interruption
    if (isReady(state)) job.state = state
    await removeRestrictedText(job, state.conversation)
    if (isReady(state)) return undefined
    if (state.status !== 'queued' || Date.now() > deadline)
      return { end: 'waiting', report: `${issueOf(job).key} is set aside. ${state.reason}` }
    if (reads === 0) run.say('People have written on the issue. Waiting for triage.')
    await sleep(TRIAGE_POLL_MS)
  }
}

async function nextStep(job: IssueJob, session: Session): Promise<Delivered | SetAside | undefined> {
  const { run, progress } = job
  if (progress.plan !== 'made') {
    if (++session.newPlans > MOST_NEW_PLANS) throw new UsageError('Each new plan draws on text that is restricted.')
    Object.assign(session, { isPlanChecked: false, problems: undefined, delivered: undefined })
    await providePlan(job)
    return undefined
  }
  if (progress.verified) {
    const { workedTo, report } = progress.verified
    const isCurrent = workedTo === requirementsHash(job.state)
    if (isCurrent && session.delivered) return session.delivered
    // A person may have added a commit while the run was set aside.
    if (isCurrent && report.commit === (await headOf(run))) {
      session.delivered = { end: 'done', url: await deliver(job, progress.verified) }
      return undefined
    }
    save(job, { verified: undefined })
    session.delivered = undefined
  }

  reopenPlan(run.folder)
  carryOver(run, job.state)
  const plan = run.folder.read()
  const open = plan.decisions.find(isOpen)
  if (open) return askReporter(job, open)
  if (run.agent.approvePlan && progress.approval !== 'given') return getApproval(job, plan)
  if (!session.isPlanChecked) {
    checkPlan(run, plan)
    await prepareWorktree(job, plan)
    session.isPlanChecked = true
    return undefined
  }
  return work(job, plan, session)
}

/** Does the first unticked task, or else repairs or verifies the whole. */
async function work(job: IssueJob, plan: Plan, session: Session): Promise<SetAside | undefined> {
  const [next, ...later] = plan.tasks.filter(({ done }) => !done)
  const last = plan.tasks.at(-1) as Task
  const { workedTo } = job.progress
  const { problems, attempts } = session
  session.problems = undefined

  if (next) {
    const end = await doTask(job, plan, next, later.length === 0)
    session.attempts = end.attempts
    if (end.status !== 'Completed' || later.length === 0) return undefined
    if (session.step)
      return { end: 'paused', report: `Stopped after one task. To go on, run ${issueOf(job).key} again.` }
  } else if (workedTo && workedTo !== requirementsHash(job.state)) {
    await commitWork(job, plan, subjectOf(job, last))
    addCatchUpTask(job, plan)
  } else if (problems) {
    session.attempts += (await doTask(job, plan, last, true, { problems, attempts })).attempts
  } else {
    session.problems = await verifyWork(job, plan, last)
  }
  return undefined
}

/** Has the agent do a task, and commits it. The last task is checked on a clean checkout instead, and committed then. */
async function doTask(job: IssueJob, plan: Plan, task: Task, isLast: boolean, repair?: Repair): Promise<TaskEnd> {
  const { run } = job
  let changes: Changes | undefined
  async function inspect(since?: number): Promise<Problems> {
    changes = await sortChanges(job, plan, await run.repository.status(), since)
    if (summaryOf(changes.problems) || isLast) return changes.problems
    return { checks: await runChecksInTree(run, plan) }
  }
  save(job, { workedTo: requirementsHash(job.state) })
  const checks = lastChecksOf(run.folder, plan)
  const background = await backgroundOf(job)
  const beforeRepair = () => requireNothingRestricted(job)
  const end = await takeTask(run, { plan, task, isLast, checks, inspect, background, beforeRepair }, repair)
  if (end.status === 'Blocked') throw blockerOfTask(task, end)
  if (end.status === 'Completed' && changes && !isLast) {
    await Promise.all([commitTask(job, changes, task), noteFilesOfChecks(run, plan, changes.status)])
  }
  return end
}

async function askReporter(job: IssueJob, row: Decision): Promise<SetAside> {
  const { id, key } = issueOf(job)
  const asked = await askQuestion(job.worker, id, { question: row.question, options: optionsList(row.options) })
  if (asked.result === 'refused') {
    const message = `${decisionId(row)} is open, and ${asked.reason}: ${row.question}`
    throw new Blocker('question', message, { quotes: [row.question] })
  }
  return { end: 'waiting', report: `${key} waits for an answer from ${asked.question.addressee}: ${row.question}` }
}

async function getApproval(job: IssueJob, plan: Plan): Promise<SetAside | undefined> {
  const answer = approvalOf(job)
  if (answer === 'not answered') {
    const lead = await askForApproval(job, plan)
    return {
      end: 'waiting',
      report: `${issueOf(job).key} waits for ${lead} to approve its plan: ${job.run.folder.path()}`,
    }
  }
  save(job, answer === 'approved' ? { approval: 'given' } : { plan: 'to replace' })
  return undefined
}
