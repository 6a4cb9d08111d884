import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { requireHead, type Status } from '../../git/repository.ts'
import { peekTip, removeStaleLocks } from '../../git/worktree.ts'
import { FILES, type Plan, writeWhole } from '../plan/folder.ts'
import { type Task, taskId, taskLabel } from '../plan/task-file.ts'
import type { Problems } from '../run/problems.ts'
import type { Run } from '../run/run.ts'
import { scopeOf } from '../run/scope.ts'
import { withoutSecrets } from '../run/secrets.ts'
import { pathsOf } from '../run/tree.ts'
import { branchOf } from './branch.ts'
import { forbiddenIn, statOf } from './forbidden-text.ts'
import { byAgent } from './issue-worktree.ts'
import { headOf, type IssueJob, isConfidential, issueOf } from './job.ts'

export type Changes = Awaited<ReturnType<typeof sortChanges>>

/** Sorts the uncommitted changes into the work that may be committed, and what is wrong with the rest. */
export async function sortChanges(job: IssueJob, plan: Plan, status: Status, since?: number) {
  const { tree, folder } = job.run
  const inScope = scopeOf(plan)
  const foreign = new Set(pathsOf(status.changes.filter(({ inOtherRepository }) => inOtherRepository)))
  const changed = tree.uncommitted(status).filter(inScope)
  const work: string[] = []
  const secrets: Problems['secrets'] = []
  for (const path of changed.filter((each) => !foreign.has(each))) {
    const kind = await forbiddenIn(job, path)
    if (kind) secrets.push({ path, kind })
    else work.push(path)
  }
  const problems: Problems = {
    base: status.head,
    strays: tree.strays(status, [], inScope, since),
    inOtherRepository: changed.filter((path) => foreign.has(path)),
    secrets,
  }
  return { status, work, planFiles: pathsOf(status.changes).filter(folder.holds), problems }
}

/** A task's title comes from the issue's text. */
export const subjectOf = (job: IssueJob, task: Task): string =>
  `${issueOf(job).key} ${isConfidential(job) ? taskId(task) : taskLabel(task)}`

/** Makes a commit of the plan and the sound work, on no branch yet. With nothing to commit, it returns HEAD. */
export async function writeWork(job: IssueJob, changes: Changes, subject: string): Promise<string> {
  const { repository, redact } = job.run
  const { status, work } = changes
  const parent = requireHead(repository, status)
  const planFiles = isConfidential(job) ? [] : changes.planFiles
  for (const path of planFiles) await blankSecretsIn(job.run, path)

  const paths = new Set([...work, ...planFiles])
  await repository.unstage(pathsOf(status.changes.filter(({ path, staged }) => staged && !paths.has(path))))
  if (paths.size === 0) return parent
  await repository.stage([...paths])
  return repository.writeCommit({ ...byAgent(job, await withoutSecrets(subject, redact)), parents: [parent] })
}

async function commit(job: IssueJob, changes: Changes, subject: string): Promise<void> {
  const written = await writeWork(job, changes, subject)
  if (written !== changes.status.head) await job.run.repository.moveHead(written)
}

export async function commitWork(job: IssueJob, plan: Plan, subject: string): Promise<void> {
  await commit(job, await sortChanges(job, plan, await job.run.repository.status()), subject)
}

/** Commits a task from the changes that were found before its checks, which saves reading the whole tree again. */
export async function commitTask(job: IssueJob, changes: Changes, task: Task): Promise<void> {
  // The checks may have written to these files since, and the runner has recorded the task.
  const work: string[] = []
  for (const path of changes.work) if (!(await forbiddenIn(job, path))) work.push(path)
  const isPlanIgnored = changes.planFiles.length === 0
  const recorded = isPlanIgnored ? [] : [FILES.plan, FILES.log].map((name) => `${job.run.folder.active}/${name}`)
  await commit(job, { ...changes, work, planFiles: [...changes.planFiles, ...recorded] }, subjectOf(job, task))
}

/** By run: the lines of its plan that are known to hold no secret. A plan only grows, so most need no second scan. */
const cleanLines = new WeakMap<Run, Set<string>>()

/** The plan quotes the issue, where someone may have pasted a key. */
async function blankSecretsIn(run: Run, path: string): Promise<void> {
  const file = join(run.repository.root, path)
  if (!statOf(file)?.isFile()) return
  const clean = cleanLines.get(run) ?? new Set()
  cleanLines.set(run, clean)
  const text = readFileSync(file, 'utf8')
  const lines = text.split('\n').filter((line) => !clean.has(line))
  const unseen = lines.join('\n')
  if ((await withoutSecrets(unseen, run.redact)) !== unseen) writeWhole(file, await withoutSecrets(text, run.redact))
  else for (const line of lines) clean.add(line)
}

const tipFile = ({ repository }: Run) => join(repository.privateDir, 'before-agent')

/** Runs the agent, and then takes back any commit or change of branch that it made. Its changes to files stay. */
export async function keepingBranch<T>(run: Run, execute: () => Promise<T>): Promise<T> {
  writeWhole(tipFile(run), await headOf(run))
  try {
    return await execute()
  } finally {
    await restoreBranch(run)
  }
}

/** An agent's own commits were not checked for secrets, and are not signed. This also runs after a kill. */
export async function restoreBranch(run: Run): Promise<void> {
  const { repository, folder } = run
  if (!existsSync(tipFile(run))) return
  const [tip, branch] = [readFileSync(tipFile(run), 'utf8'), branchOf(folder.slug)]
  removeStaleLocks(repository, branch, repository)
  if (peekTip(repository, branch) !== tip) {
    await repository.git(['symbolic-ref', 'HEAD', `refs/heads/${branch}`])
    await repository.moveHead(tip)
  }
  rmSync(tipFile(run))
}
