import { type IssueState, isReady, readIssueState } from '../../app/issue-state.ts'
import { postOnce } from '../../app/post-once.ts'
import { withRetries } from '../../lib/retry.ts'
import type { Posted } from '../../triage/index.ts'
import { checkLines } from '../run/report.ts'
import type { Outcome } from '../run/run.ts'
import { branchOf, enter, goHome, prepare } from './branch.ts'
import { carryOut, type Ended, type Options } from './carry-out.ts'
import { type Claim, claimKey, type Ending, endingFor, endKey, nextRun, openClaim, verdictOf } from './claims.ts'
import { slugOf } from './issue-plan.ts'
import { changeMemo, checkoutId, readMemo } from './memo.ts'
import type { Worker } from './worker.ts'

export interface Worked {
  end: Outcome['end']
  /** What happened, for a person. */
  report: string
  /** Why the issue was left alone, if it was. */
  skipped?: 'not ready' | 'not ours' | 'ended'
}

const idOf = ({ repository, name }: Worker) => `${checkoutId(repository)}:${name}`

/** Claims a ready issue, carries it out on a branch of its own, and tells the reporter how that went. */
export async function workIssue(worker: Worker, id: string, options: Options = {}): Promise<Worked> {
  const look = await readIssueState(worker, id)
  const { key } = look.conversation.issue
  const held = openClaim(look.conversation)
  const untold = held && readMemo(worker.repository).endings[held.id]
  if (untold && 'verdict' in untold) return tell(worker, look, untold)
  if (!isReady(look)) return { end: 'waiting', skipped: 'not ready', report: `${key} is not ready. ${look.reason}` }

  const notOurs = { end: 'waiting', skipped: 'not ours', report: `${key} belongs to another worker.` } as const
  if (held ? held.post.worker !== idOf(worker) : options.wants?.(look) === false) return notOurs
  const ending = held ? undefined : endingFor(look)
  if (ending) {
    const again = `It has had its run; to repeat it, write @${worker.settings.bot} recheck on the issue.`
    return { ...summaryOf(key, ending), skipped: 'ended', report: `${summaryOf(key, ending).report}\n${again}` }
  }

  // Whatever would stop the work is found before the issue is promised to anyone.
  worker.model.requireKey()
  const slug = held?.post.branch.split('/').at(-1) ?? slugOf(look.conversation.issue)
  await prepare(worker, slug)
  const claim = held ?? (await stakeClaim(worker, look, slug))
  if (!claim) return notOurs

  worker.say(`${key}: ${look.conversation.issue.summary} (on ${claim.post.branch})`)
  await enter(worker, slug)
  try {
    const result = await carryOut(worker, { claim, slug, look }, options)
    if ('report' in result) return result
    const ended = endingOf(worker, claim, result)
    // Kept first, so that a kill or a tracker that is down delays the comment and does not repeat the run.
    changeMemo(worker.repository, ({ endings }) => ({ endings: { ...endings, [claim.id]: ended } }))
    return await tell(worker, look, ended)
  } finally {
    await goHome(worker)
  }
}

/** Both rivals post and then read, so the later one always sees the earlier. */
async function stakeClaim(
  worker: Worker,
  { conversation }: IssueState,
  slug: string,
): Promise<Posted<Claim> | undefined> {
  const { issue, team } = conversation
  const run = nextRun(conversation)
  const language = team.languageOf(team.reporter?.login)
  const own = { run, worker: idOf(worker), agent: worker.name, branch: branchOf(slug) }
  await postOnce(worker, issue.id, { kind: 'notice', about: 'claimed', key: claimKey(run), language, ...own })

  const after = (await readIssueState(worker, issue.id)).conversation
  for (const { id, post } of after.copies) {
    if ('worker' in post && post.worker === own.worker)
      await withRetries(() => worker.youtrack.deleteComment(issue.id, id))
  }
  const winner = openClaim(after)
  return winner?.post.worker === own.worker ? winner : undefined
}

function endingOf(worker: Worker, { post }: Posted<Claim>, { look, outcome }: Ended): Ending {
  const { reporter, languageOf } = look.conversation.team
  const frame = {
    kind: 'notice',
    key: endKey(post.run),
    language: languageOf(reporter?.login),
    agent: post.agent,
    branch: post.branch,
    reporter: reporter?.login ?? null,
    verdict: verdictOf(look),
  } as const
  // The marker is encoded, so the client's own redaction would not see into it.
  return outcome.end === 'done'
    ? { ...frame, about: 'finished', checks: outcome.checks.map(({ command }) => command) }
    : { ...frame, about: 'stopped', blocker: worker.redact(outcome.blocker) }
}

/** The comment points to the branch, so the work is committed before it goes out. */
async function tell(worker: Worker, { conversation }: IssueState, ending: Ending): Promise<Worked> {
  await goHome(worker)
  await postOnce(worker, conversation.issue.id, ending)
  return summaryOf(conversation.issue.key, ending)
}

function summaryOf(key: string, ending: Ending): Worked {
  if (ending.about === 'stopped')
    return { end: 'blocked', report: `${key} failed on ${ending.branch}. ${ending.blocker}` }
  const verdict = ending.checks.length ? 'done and verified' : 'done, but unverified,'
  const checks = checkLines(ending.checks.map((command) => ({ command, passed: true })))
  return { end: 'done', report: [`${key} is ${verdict} on ${ending.branch}.`, ...checks].join('\n') }
}
