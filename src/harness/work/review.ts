import { z } from 'zod'
import { excludedBy } from '../../code/file-kinds.ts'
import { isSecretFile, maskSecrets } from '../../lib/secret-scan.ts'
import { oneLine } from '../../lib/text.ts'
import { languageName } from '../../model/language-name.ts'
import type { Prompt } from '../../model/prompt.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import type { ShortList } from '../../triage/index.ts'
import { ask } from '../plan/ask.ts'
import { shorten } from '../plan/text.ts'
import { shortListOf } from './blocker.ts'
import { type IssueJob, issueOf, reporterLanguageOf } from './job.ts'
import { type Requirement, requirementsOf } from './requirements.ts'
import { type Patch, splitToFit } from './review-parts.ts'

/** Room for a repair call, which holds the first reply too. */
const REPAIR_TOKENS = 1000
const MOST_FILES_NAMED = 50
const STEP_LENGTH = 600

const reviewReply = z.object({
  // The checks come first, so that the summary is written after them.
  checks: z.array(z.object({ check: z.int(), why: z.string(), verdict: z.enum(['met', 'unmet', 'unknown']) })),
  summary: z.string(),
})
type Reply = z.output<typeof reviewReply>
type Finding = Reply['checks'][number]

export interface Review {
  summary: string
  findings: (Requirement & { verdict: Finding['verdict']; why: string | undefined })[]
  /** The files that the model did not see whole. */
  unreviewed: string[]
}

/** Has the model, in a fresh context, hold the change against the issue. `passed` are the checks that passed. */
export async function reviewChange(job: IssueJob, patches: Patch[], passed: string[]): Promise<Review> {
  const { model, redact, process } = job.run
  const requirements = requirementsOf(job.state)
  const about = {
    title: issueOf(job).summary,
    goal: job.state.ready.post.goal,
    checks: requirements.map(({ text }, at) => ({ number: at + 1, text })),
    passed,
    files: shortListOf(
      patches.map(({ path }) => path),
      MOST_FILES_NAMED,
    ),
  }
  const promptFor = (diff: string, isPart: boolean, steps?: ShortList): Prompt<Reply> => ({
    name: 'review',
    system: renderPrompt('review', { language: languageName(reporterLanguageOf(job.state)) }),
    content: [redact(renderPrompt('review-change', { ...about, diff, isPart, steps }))],
    schema: reviewReply,
  })
  const fits = (diff: string) => model.fits(promptFor(diff, true), REPAIR_TOKENS)
  const { parts, unreviewed } = await splitToFit(await safeToShow(job, patches), fits)
  const isPart = parts.length > 1 || unreviewed.length > 0

  const replies: Reply[] = []
  for (const part of parts) {
    // Only the whole diff can show that a step was left out, and the diff has the first claim on the room.
    const withSteps = promptFor(part, isPart, await stepsOf(job))
    const showsSteps = !isPart && (await model.fits(withSteps, REPAIR_TOKENS))
    replies.push(await ask(model, showsSteps ? withSteps : promptFor(part, isPart), process.signal))
  }
  const findings = requirements.map((requirement, at) => {
    const said = replies.flatMap(({ checks }) => checks.filter(({ check }) => check === at + 1))
    return { ...requirement, ...combine(said, unreviewed.length === 0) }
  })
  return { summary: [...new Set(replies.map(({ summary }) => summary))].join(' '), findings, unreviewed }
}

async function stepsOf({ run }: IssueJob): Promise<ShortList> {
  const steps = [...run.folder.read().steps.values()].map(({ title, detail }) => oneLine(`${title}. ${detail}`))
  const { items, more } = shortListOf(steps)
  return { items: await Promise.all(items.map(async (step) => shorten(await maskSecrets(step), STEP_LENGTH))), more }
}

/** The model is told of a file that no model may see, so that it answers "unknown" where that file matters. */
function safeToShow({ run }: IssueJob, patches: Patch[]): Promise<Patch[]> {
  const isExcluded = excludedBy(run.exclude ?? [])
  const isHidden = (path: string) => isExcluded(path) || isSecretFile(path)
  const shown = patches.map(async ({ path, text }) => ({
    path,
    text: isHidden(path) ? `(${path} has changed, but may not be shown.)` : await maskSecrets(text),
  }))
  return Promise.all(shown)
}

/** One part that contradicts a check is enough. What was not seen might, so then nothing counts as met. */
function combine(said: Finding[], sawAll: boolean): Pick<Review['findings'][number], 'verdict' | 'why'> {
  const first = (verdict: Finding['verdict']) => said.find((finding) => finding.verdict === verdict)
  const found = first('unmet') ?? (sawAll ? first('met') : undefined) ?? first('unknown')
  return { verdict: found?.verdict ?? 'unknown', why: found?.why }
}
