import { claimsOf, endingsOf } from '../../app/claims.ts'
import { languageName } from '../../model/language-name.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import { isWithin, PLANS } from '../plan/folder.ts'
import { quoted } from '../plan/new-plan.ts'
import { describeProblems } from '../run/problems.ts'
import { nameSome } from '../run/tree.ts'
import { baseCommitOf, type IssueJob, isConfidential, reporterLanguageOf } from './job.ts'

/** What an issue's agent should know beside its plan. It is not written to the plan, and so never committed. */
export async function backgroundOf(job: IssueJob): Promise<string> {
  const { conversation } = job.state
  const firstClaimedAt = claimsOf(conversation)[0]?.created ?? job.claim.created
  const comments = conversation.remarks.filter(({ updated }) => updated > firstClaimedAt)
  const failedBefore = job.progress.failedBefore?.map((check) => ({ ...check, passed: false, cannotRun: false }))
  return renderPrompt('task-background', {
    language: languageName(reporterLanguageOf(job.state)),
    isRestricted: isConfidential(job),
    failedBefore: describeProblems({ checks: failedBefore }),
    earlier: await earlierRunOf(job),
    comments: comments.map(({ author, text }) => ({ author, text: quoted(text) })),
  })
}

async function earlierRunOf(job: IssueJob) {
  const endings = endingsOf(job.state.conversation)
  if (endings.length === 0 && !job.progress.restricted) return undefined
  // The words of a run that ended before some text was restricted may repeat that text.
  const quotable = endings.slice(job.progress.restricted?.endings ?? 0)
  const last = quotable.at(-1)
  const changed = await job.run.repository.changedBetween(await baseCommitOf(job), 'HEAD')
  return {
    summary: quotable.findLast((ending) => ending.about === 'finished')?.report?.summary,
    blocker: last?.about === 'stopped' && last.blocker,
    files: nameSome(changed.filter((path) => !isWithin(PLANS, path))),
  }
}
