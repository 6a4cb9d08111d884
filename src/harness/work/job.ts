import type { Claim } from '../../app/claims.ts'
import type { ReadyIssueState } from '../../app/issue-state.ts'
import type { Fetched } from '../../git/fetch-base.ts'
import { peekTip } from '../../git/worktree.ts'
import type { Posted } from '../../triage/index.ts'
import type { Run } from '../run/run.ts'
import { branchOf } from './branch.ts'
import { type Progress, saveProgress } from './progress.ts'
import type { Worker } from './worker.ts'

/** An issue that this worker has claimed. */
export interface ClaimedIssue {
  worker: Worker
  claim: Posted<Claim>
  slug: string
  fetched: Fetched
  /** Where an earlier run left its worktree. */
  worktreePath: string | undefined
  progress: Progress
  /** The issue as it last was when ready. */
  state: ReadyIssueState
}

/** A claimed issue with its worktree, which is `run.repository`. */
export interface IssueJob extends ClaimedIssue {
  run: Run
}

export const save = ({ worker, progress }: ClaimedIssue, changes: Partial<Progress>): void =>
  saveProgress(worker.repository, progress, changes)

export const issueOf = ({ state }: ClaimedIssue) => state.conversation.issue

/** The plan and the pull request repeat the `ready` comment, so restricting that one counts as restricting the issue. */
export const isConfidential = ({ state }: ClaimedIssue): boolean =>
  state.conversation.issue.restricted || state.ready.restricted === true

export function reporterLanguageOf({ conversation: { team } }: Pick<ReadyIssueState, 'conversation'>): string {
  return team.languageOf(team.reporter?.login)
}

/** The newest commit of the base that the branch holds. The work is what differs from it. */
export async function baseCommitOf({ run, fetched: { base }, progress }: IssueJob): Promise<string> {
  return progress.start === base.commit ? base.commit : run.repository.git(['merge-base', base.commit, 'HEAD'])
}

export async function headOf({ repository, folder }: Run): Promise<string> {
  return peekTip(repository, branchOf(folder.slug)) ?? repository.git(['rev-parse', 'HEAD'])
}
