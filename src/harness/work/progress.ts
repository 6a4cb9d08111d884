import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Repository } from '../../git/repository.ts'
import { RunNotice, WorkReport } from '../../triage/index.ts'
import { writeWhole } from '../plan/folder.ts'
import { readJson } from '../plan/json-file.ts'

const text = z.string()

const progressSchema = z.object({
  /** The issue's database id, and the id of the claim's comment. */
  issue: text,
  claim: text,
  agent: text,
  /** Whom the issue was assigned to when it was claimed. */
  assignees: z.array(text),
  /** The branch's commit when this run began, with the base merged in. */
  start: text.optional(),
  /** This run goes on with the plan of one that was blocked. */
  isRetry: z.boolean(),
  plan: z.enum(['wanted', 'made', 'to replace']),
  /** `askAfter` is the number of the issue's last question when the plan was made. */
  approval: z.union([z.literal('given'), z.object({ askAfter: z.number() })]).optional(),
  /** The `ready` comment for which the issue's state was moved to "working". */
  movedFor: text.optional(),
  /** Absent until the checks have run on the untouched branch. */
  failedBefore: z.array(z.object({ command: text, ending: text, output: text })).optional(),
  /** A fingerprint of the goal, checks and decisions that the agent saw last. */
  workedTo: text.optional(),
  warnings: z.array(text),
  /** The sources that were restricted after a plan drew on them, and how many runs had ended by then. */
  restricted: z.object({ sources: z.array(text), endings: z.number() }).optional(),
  verified: z.object({ workedTo: text, checks: z.array(text), report: WorkReport }).optional(),
  /** The closing comment. It is kept before it is posted, so that a kill delays it and does not repeat the run. */
  ending: RunNotice.optional(),
  /** The closing comment is posted, and the issue's state is moved. */
  isClosed: z.boolean(),
})

/** What a worker must still know of a run after a kill, and neither the tracker nor the branch can tell it. */
export type Progress = z.output<typeof progressSchema>

export const progressDir = ({ privateDir }: Repository): string => join(privateDir, 'issues')

const fileOf = (repository: Repository, issue: string) =>
  join(progressDir(repository), `${encodeURIComponent(issue)}.json`)

export function readProgress(repository: Repository, issue: string): Progress | undefined {
  const file = fileOf(repository, issue)
  return existsSync(file) ? readJson(file, progressSchema) : undefined
}

/** Changes `progress` in place, and on disk. */
export function saveProgress(repository: Repository, progress: Progress, changes: Partial<Progress> = {}): void {
  writeWhole(fileOf(repository, progress.issue), JSON.stringify(Object.assign(progress, changes)))
}

export const forgetProgress = (repository: Repository, issue: string): void =>
  rmSync(fileOf(repository, issue), { force: true })

/** The issues that an agent has unfinished runs on. */
export function issuesInProgress(repository: Repository, agent: string): string[] {
  const names = existsSync(progressDir(repository)) ? readdirSync(progressDir(repository)) : []
  const issues = names.filter((name) => name.endsWith('.json')).map((name) => decodeURIComponent(name.slice(0, -5)))
  return issues.filter((issue) => readProgress(repository, issue)?.agent === agent)
}
