// Takes text that was restricted after the work began out of the plan, and out of the commits that are not pushed yet.
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { endingsOf } from '../../app/claims.ts'
import { readIssueState } from '../../app/issue-state.ts'
import { entriesOf } from '../../git/local-git.ts'
import type { Conversation } from '../../triage/index.ts'
import { freeName, isWithin, PLANS, type PlanFolder } from '../plan/folder.ts'
import { forbiddenIn } from './forbidden-text.ts'
import { byAgent } from './issue-worktree.ts'
import { baseCommitOf, type IssueJob, isConfidential, issueOf, save } from './job.ts'
import { restrictedSourcesOf } from './plan-sources.ts'

/** Ends a step whose next prompt would hold text that has just been restricted. */
export class TextRestricted extends Error {}

async function findRestricted({ worker, run: { folder } }: IssueJob, conversation: Conversation): Promise<string[]> {
  if (!folder.isActive() && !folder.isCompleted()) return []
  return restrictedSourcesOf(worker, conversation, folder.read())
}

/** Call this before a prompt that follows a long wait within one step. */
export async function requireNothingRestricted(job: IssueJob): Promise<void> {
  const { conversation } = await readIssueState(job.worker, job.progress.issue)
  if ((await findRestricted(job, conversation)).length) throw new TextRestricted()
}

/**
 * Returns whether the plan was removed. `conversation` is the issue as it is now, ready or not. The plan goes last, so
 * that after a kill the next call finds it and does the rest.
 */
export async function removeRestrictedText(job: IssueJob, conversation: Conversation): Promise<boolean> {
  const current = { ...job, state: { ...job.state, conversation } }
  const found = await findRestricted(job, conversation)
  if (found.length === 0) {
    if (isConfidential(current) && (await isPlanCommitted(current))) await replaceUnpushedCommits(current)
    return false
  }
  save(job, {
    restricted: {
      sources: [...new Set([...(job.progress.restricted?.sources ?? []), ...found])],
      endings: endingsOf(conversation).length,
    },
    plan: 'to replace',
    verified: undefined,
    warnings: [],
  })
  await replaceUnpushedCommits(current)
  removePlans(job)
  return true
}

/** What is pushed cannot be taken back without force. A delivery since the fetch shows in the remote-tracking branches. */
function unpushed({ fetched }: IssueJob): string[] {
  return ['HEAD', '--not', fetched.base.commit, ...(fetched.pushed ? [fetched.pushed] : []), '--remotes']
}

/** Where git ignores the plan's files, the subjects still hold the tasks' titles. */
async function isPlanCommitted(job: IssueJob): Promise<boolean> {
  const log = (...flags: string[]) => job.run.repository.git(['log', ...flags, ...unpushed(job), '--'])
  const written = await log('--format=', '--name-only', '--no-renames', '--diff-filter=AM')
  return written.split('\n').some(job.run.folder.holds) || / T-\d+\. /.test(await log('--format=%s'))
}

/** Their replacement holds the work alone. A file that quotes the text stays uncommitted, and the agent is told of it. */
async function replaceUnpushedCommits(job: IssueJob): Promise<void> {
  const { repository, folder, tree } = job.run
  const { git } = repository
  const listed = (await git(['rev-list', '--boundary', ...unpushed(job)])).split('\n')
  const boundary = listed.filter((line) => line.startsWith('-')).map((line) => line.slice(1))
  if (boundary.length === 0) return
  const parents = (await git(['merge-base', '--independent', ...boundary])).split('\n')
  const base = await baseCommitOf(job)
  const lastPushed = parents.find((parent) => parent !== base) ?? base

  await git(['reset', '--quiet'])
  const edited = tree.uncommitted(await repository.status())
  for (const path of await repository.changedBetween(base, 'HEAD')) {
    if (isWithin(PLANS, path)) continue
    // Only the file in the worktree is read, so a committed version that differs from it is left out unread.
    const isLeftOut = edited.includes(path) || (await forbiddenIn(job, path, lastPushed))
    if (isLeftOut) await git(['reset', '--quiet', lastPushed, '--', path])
  }
  const planFiles = entriesOf(await git(['ls-files', '-z', '--', PLANS])).filter(folder.holds)
  if (planFiles.length) await git(['update-index', '--force-remove', '--', ...planFiles])
  await repository.moveHead(await repository.writeCommit({ ...byAgent(job, issueOf(job).key), parents }))
}

/** The current plan comes last. */
function foldersOf(folder: PlanFolder): string[] {
  const completed = join(folder.root, PLANS, 'completed')
  const names = existsSync(completed) ? readdirSync(completed) : []
  const earlier = names.map((name) => `${PLANS}/completed/${name}`).filter(folder.holds)
  return [...earlier.sort().reverse(), folder.active].map((path) => join(folder.root, path))
}

/** A person may have edited the plan, so a copy is kept where no commit and no prompt reaches it. */
function removePlans({ worker, run: { folder, say } }: IssueJob): void {
  const copy = freeName((count) => join(worker.repository.privateDir, 'plans', `${folder.slug}.${count}`))
  cpSync(folder.path(), copy, { recursive: true })
  for (const path of foldersOf(folder)) rmSync(path, { recursive: true, force: true })
  say(`The plan drew on text that is restricted now, so a new one is needed. The old one is kept in ${copy}.`)
}
