import { setTimeout as sleep } from 'node:timers/promises'
import { askQuestion } from '../../app/ask.ts'
import { type IssueState, isReady, type ReadyIssueState, readIssueState } from '../../app/issue-state.ts'
import { Fault } from '../../lib/errors.ts'
import type { Posted } from '../../triage/index.ts'
import { decisionId, isOpen, optionsList } from '../plan/decisions.ts'
import { taskLabel } from '../plan/task-file.ts'
import { outcomeOfCompleted, recoverPlan, runPlan } from '../run/loop.ts'
import type { Outcome, Run } from '../run/run.ts'
import { commitWork, prepare, runOf } from './branch.ts'
import { type Claim, isFor, openClaim } from './claims.ts'
import { carryOver, planIssue } from './issue-plan.ts'
import { changeMemo, readMemo } from './memo.ts'
import type { Worker } from './worker.ts'

/** Triage takes seconds. Past this it is down or busy, and the checkout is better used for another issue. */
const TRIAGE_WAIT_MS = 30_000
const TRIAGE_POLL_MS = 500

export interface Options {
  /** Do one task and stop. */
  step?: boolean | undefined
  /** Whether to claim an issue that nobody holds. By default, any. */
  wants?: (look: ReadyIssueState) => boolean
}

interface Job {
  claim: Posted<Claim>
  slug: string
  /** The issue as it last was when ready. */
  look: ReadyIssueState
}

export interface Ended {
  look: ReadyIssueState
  outcome: Extract<Outcome, { end: 'done' | 'blocked' }>
}

/** The run is not over: the claim holds, and a later look goes on with it. */
interface SetAside {
  end: 'waiting' | 'paused'
  report: string
}

/** Plans and runs a claimed issue, on its branch. The tracker's faults, and transient ones, are left for a later try. */
export async function carryOut(worker: Worker, job: Job, options: Options): Promise<Ended | SetAside> {
  const run = runOf(worker, job.slug)
  try {
    const outcome = await advance(worker, job, run, options)
    return 'report' in outcome ? outcome : { look: job.look, outcome }
  } catch (error) {
    if (!(error instanceof Fault) || error.transient || error.blame === 'youtrack' || error.status === 404) throw error
    return { look: job.look, outcome: { end: 'blocked', blocker: error.message, checks: [] } }
  }
}

async function advance(worker: Worker, job: Job, run: Run, { step }: Options): Promise<Ended['outcome'] | SetAside> {
  const { id, key } = job.look.conversation.issue
  const { folder } = run
  recoverPlan(run)
  if (folder.isCompleted() && readMemo(worker.repository).planned.includes(job.claim.id)) {
    // The worker was killed between finishing the plan and saying so, or a person took the plan over.
    return outcomeOfCompleted(run)
  }
  if (!folder.isActive()) await planIssue({ ...worker, redact: run.redact }, job.look, folder)
  changeMemo(worker.repository, ({ planned }) => ({ planned: [...new Set([...planned, job.claim.id])] }))

  let finishedOne = false
  const mayStart = async () => !(step && finishedOne) && stands(worker, job, await readIssueState(worker, id), run)
  for (;;) {
    carryOver(run, job.look)
    const outcome = await runPlan(run, {
      mayStart,
      async afterTask(task) {
        finishedOne = true
        run.tree.beat()
        await commitWork(worker, run, `${key} ${taskLabel(task)}`, true)
      },
    })
    if (outcome.end === 'done' || outcome.end === 'blocked') return outcome
    if (step && finishedOne) return { end: 'paused', report: `Stopped after one task. To go on, run ${key} again.` }

    const look = await afterTriage(worker, id)
    if (!stands(worker, job, look, run)) return { end: 'waiting', report: `${key} is set aside. ${whyNot(look)}` }
    const row = folder.read().decisions.find(isOpen)
    if (!row) {
      await prepare(worker, job.slug)
      continue
    }
    const asked = await askQuestion(worker, id, { question: row.question, options: optionsList(row.options) })
    if (asked.result === 'refused')
      return { end: 'blocked', blocker: `${decisionId(row)} is open, and ${asked.reason}: ${row.question}`, checks: [] }
    return {
      end: 'waiting',
      report: `${key} waits for an answer from ${look.conversation.team.reporter?.login}: ${row.question}`,
    }
  }
}

/** Whether the work may go on. If so, the plan gets the issue's current decisions. */
function stands(worker: Worker, job: Job, look: IssueState, run: Run): boolean {
  const { name, settings } = worker
  const wasOurs = isFor(name, job.look.conversation.issue, settings)
  const isReassigned = wasOurs && !isFor(name, look.conversation.issue, settings)
  if (!isReady(look) || isReassigned || openClaim(look.conversation)?.id !== job.claim.id) return false
  job.look = look
  carryOver(run, look)
  return true
}

const whyNot = (look: IssueState) => (isReady(look) ? 'It was reassigned, or its claim was deleted.' : look.reason)

async function afterTriage(worker: Worker, id: string): Promise<IssueState> {
  const deadline = Date.now() + TRIAGE_WAIT_MS
  let look = await readIssueState(worker, id)
  if (look.status === 'queued') worker.say('People have written on the issue. Waiting for triage.')
  while (look.status === 'queued' && Date.now() < deadline) {
    await sleep(TRIAGE_POLL_MS)
    look = await readIssueState(worker, id)
  }
  return look
}
