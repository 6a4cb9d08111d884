import { join, normalize } from 'node:path'
import { changedFiles } from '../../git/diff.ts'
import { unattendedEnv } from '../../git/local-git.ts'
import { maskSecrets } from '../../lib/secret-scan.ts'
import { oneLine } from '../../lib/text.ts'
import { hashOf } from '../../triage/index.ts'
import { speaker } from '../../youtrack/comments/catalogue.ts'
import { toText } from '../../youtrack/comments/markdown.ts'
import { describeWork } from '../../youtrack/comments/render-run.ts'
import { writeWhole } from '../plan/folder.ts'
import { shorten } from '../plan/text.ts'
import { Blocker } from './blocker.ts'
import { branchOf } from './branch.ts'
import { runOnce } from './detached-command.ts'
import { type IssueJob, isConfidential, issueOf, reporterLanguageOf } from './job.ts'
import type { Progress } from './progress.ts'

/** GitHub, GitLab and Gitea refuse a title of more than 255 characters. */
const TITLE_LENGTH = 200
const REASON_LENGTH = 1000

type Verified = NonNullable<Progress['verified']>

/** Runs the `deliver` commands, each once for a commit, and returns the last URL that they printed. */
export async function deliver(job: IssueJob, verified: Verified): Promise<string | undefined> {
  const { run, worker } = job
  if (run.agent.deliver.length === 0) return undefined
  await refuseChangedScripts(job, verified)
  const recordDir = join(run.repository.privateDir, 'delivery', hashOf(job.claim.id, verified.report.commit))
  const { title, body } = await pullRequestOf(job, verified)
  const BODY_FILE = join(recordDir, 'body.md')
  writeWhole(BODY_FILE, body)
  const variables = { BRANCH: branchOf(job.slug), BASE: job.fetched.base.name, ISSUE_ID: issueOf(job).key }
  const env = { ...unattendedEnv(await worker.trustedEnv(run.repository)), ...variables, TITLE: title, BODY_FILE }

  let url: string | undefined
  for (const [at, command] of run.agent.deliver.entries()) {
    const options = { cwd: run.repository.root, env, timeoutMs: run.agent.timeout }
    const { code, ending, output } = await runOnce(command, join(recordDir, String(at)), options)
    if (code !== 0) {
      const printed = shorten(await maskSecrets(run.redact(output)), REASON_LENGTH)
      const message = `The delivery failed (${ending}): ${command}.\n${printed}`
      throw new Blocker('deliver', message, { names: [command], quotes: [printed || ending] })
    }
    url = lastUrlIn(output, run.redact) ?? url
  }
  return url
}

/** `deliver` has the worker's logins, so it must not start a script that the agent has rewritten. */
async function refuseChangedScripts({ run }: IssueJob, { report }: Verified): Promise<void> {
  const words = run.agent.deliver.flatMap((command) => command.split(/[\s"';|&()<>]+/)).map(normalize)
  const files = await changedFiles(run.repository, report.base.commit, report.commit)
  const names = files.map(({ path }) => path).filter((path) => words.includes(path))
  if (names.length === 0) return
  const message = `The work changes ${names.join(', ')}, which "deliver" names. Read the change, and deliver it by hand.`
  throw new Blocker('deliver', message, { quotes: [message] })
}

async function pullRequestOf(job: IssueJob, { checks, report }: Verified) {
  const { key, summary } = issueOf(job)
  if (isConfidential(job)) return { title: key, body: `${key}\n` }
  const blank = (text: string) => maskSecrets(job.run.redact(text))
  const failedBefore = job.progress.failedBefore?.map(({ command }) => command)
  const description = toText(describeWork({ checks, report, failedBefore }, speaker(reporterLanguageOf(job.state))))
  return {
    title: [...oneLine(await blank(`${key}: ${summary}`))].slice(0, TITLE_LENGTH).join(''),
    body: `[${key}](${job.worker.youtrack.url}/issue/${key})\n\n${await blank(description)}\n`,
  }
}

/** A remote's address may hold a login. */
export function lastUrlIn(output: string, redact: (text: string) => string): string | undefined {
  const found = (output.match(/https?:\/\/[^\s"'`<>\\]+/g) ?? []).map((text) => text.replace(/[.,;:!)\]}]+$/, ''))
  const urls = found.filter((text) => URL.canParse(text)).map((text) => text.replace(/(?<=:\/\/)[^/]*@/, ''))
  return urls.findLast((text) => redact(text) === text)
}
