import { type ChangedFile, changedFiles } from '../../git/diff.ts'
import type { WorkReport } from '../../triage/index.ts'
import { readLog } from '../plan/execution-log.ts'
import { isWithin, PLANS, type Plan } from '../plan/folder.ts'
import { saidIn } from '../run/command-executor.ts'
import { shortListOf } from './blocker.ts'
import type { IssueJob } from './job.ts'
import { publicText } from './public-text.ts'
import type { Review } from './review.ts'

const MOST_AGENT_LINES = 8
const WARNING = /^[^\p{L}]*(?:warning|caution|caveat|note)\b[\s*_]*:/iu
const TEST_FILE = [
  /(?:^|\/)(?:tests?|specs?|__tests__|__snapshots__|e2e|cypress|testdata|features)\//i,
  /(?:^|[/._-])(?:tests?|specs?|cy|e2e|conftest)[._-][^/]*$/i,
  /(?:Tests?|Spec|[a-z]IT)\.\w+$/,
]

export const isTestFile = (path: string): boolean => TEST_FILE.some((pattern) => pattern.test(path))

/** The lines of an agent's output that it marked as warnings. */
export const warningsIn = (output: string): string[] =>
  saidIn(output)
    .split('\n')
    .filter((line) => WARNING.test(line))

interface Verified {
  base: string
  commit: string
  files: ChangedFile[]
  review: Review
}

/** What the closing comment and the pull request say of verified work. */
export async function reportOn(job: IssueJob, plan: Plan, { base, commit, files, review }: Verified) {
  const { repository } = job.run
  const paths = files.map(({ path }) => path)
  const forIssue = (text: string) => publicText(job, text, paths)
  // A test that an earlier run added is an existing one for this run.
  const { start = base } = job.progress
  const sinceStart = start === base ? files : await changedFiles(repository, start, commit)
  const ofThisRun = sinceStart.filter(({ path }) => !isWithin(PLANS, path))
  const weakened = [...files, ...ofThisRun].filter(({ path, lostLines }) => lostLines && isTestFile(path))
  const listed = review.findings.filter(({ isDecision, verdict }) => !isDecision || verdict !== 'met')
  const requirements = listed.map(async ({ text, verdict, why }) => ({
    text,
    doubt: verdict === 'met' ? null : { why: why?.trim() ? await forIssue(why) : null },
  }))
  const report: WorkReport = {
    summary: await forIssue(review.summary),
    base: { name: job.fetched.base.name, commit: base },
    commit,
    files: shortListOf(paths),
    requirements: await Promise.all(requirements),
    testsWithLostLines: shortListOf([...new Set(weakened.map(({ path }) => path))]),
    unreviewed: shortListOf(review.unreviewed),
    agentSays: shortListOf(await Promise.all(agentWords(job, plan).map(forIssue)), MOST_AGENT_LINES),
    isUnchanged: ofThisRun.length === 0 && !job.progress.isRetry,
  }
  return report
}

/** Its warnings from every task. An agent may not mark them as asked, so its last words follow, unless they are JSON. */
function agentWords({ run, progress }: IssueJob, plan: Plan): string[] {
  const last = readLog(run.folder, plan).steps.at(-1)?.result ?? ''
  const unmarked = last.split('\n').filter((line) => !WARNING.test(line))
  const lastWords = saidIn(last) === last ? unmarked.join('\n').replace(/```[\s\S]*?```/g, '[code]') : ''
  return [...progress.warnings, lastWords].filter((text) => text.trim())
}
