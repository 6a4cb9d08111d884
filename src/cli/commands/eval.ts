import { join } from 'node:path'
import { SingleBar } from 'cli-progress'
import { createCodebases } from '../../code/index.ts'
import { loadConfig } from '../../config/load.ts'
import type { Config } from '../../config/schema.ts'
import { openSecrets } from '../../config/secrets.ts'
import { type BatchRequest, type RecordedReplies, readReplies, writeRequests } from '../../evaluation/batch.ts'
import { openCache } from '../../evaluation/cache.ts'
import { type Case, readCases } from '../../evaluation/cases.ts'
import { GraderReply, isGradable } from '../../evaluation/grader.ts'
import { collectGrades } from '../../evaluation/grades.ts'
import { createCaseJudge, type JudgeCase } from '../../evaluation/judge-case.ts'
import { judgeLive } from '../../evaluation/live.ts'
import type { Outcome } from '../../evaluation/outcome.ts'
import { replayReplies } from '../../evaluation/replay.ts'
import { dollars, notWritten, renderReport } from '../../evaluation/report.ts'
import { score } from '../../evaluation/score.ts'
import { capSpending } from '../../evaluation/spending.ts'
import { Reply } from '../../judge/index.ts'
import { UsageError } from '../../lib/errors.ts'
import { packageFile } from '../../lib/files.ts'
import { createModel, type Model } from '../../model/client.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'

interface Options {
  config: string
  requests?: string
  replies?: string
  graderRequests?: string
  graderReplies?: string
  cache?: string
  json?: boolean
}

interface Evaluation {
  cases: Case[]
  config: Config
  model: Model
  judgeCase: JudgeCase
}

export async function run(file: string | undefined, options: Options): Promise<ExitCode> {
  const config = loadConfig(options.config)
  const cases = readCases(file ?? packageFile('examples/cases.jsonl'))
  checkGraderOptions(cases, options)
  const secrets = await openSecrets(config, process.env)
  const codebases = createCodebases({ dataDir: config.dataDir, secrets })
  try {
    const model = createModel(config.model, secrets)
    const evaluation = { cases, config, model, judgeCase: createCaseJudge(config, codebases, secrets.redact) }
    return options.requests !== undefined && options.replies === undefined
      ? await writeFirstRequests(evaluation, options.requests)
      : await judgeAndReport(evaluation, options, secrets.redact)
  } finally {
    await codebases.close()
    secrets.close()
  }
}

function checkGraderOptions(cases: Case[], { requests, replies, graderRequests, graderReplies }: Options): void {
  if (graderRequests === undefined && graderReplies === undefined) return
  if (requests !== undefined && replies === undefined) {
    throw new UsageError(
      'There is nothing to grade yet. Run the batch of --requests, and give its output to --replies.',
    )
  }
  if (requests !== undefined && requests === graderRequests) {
    throw new UsageError('Give --requests and --grader-requests a file each.')
  }
  if (!cases.some(isGradable)) throw new UsageError('There is nothing to grade: no vague case has "open" or "fact".')
}

async function writeFirstRequests(evaluation: Evaluation, file: string): Promise<ExitCode> {
  const replayed = await replay(evaluation, new Map())
  const requests = replayed.flatMap(({ unanswered }) => unanswered ?? [])
  writeRequests(file, requests)
  console.error(`Wrote ${requests.length} requests to ${file}. Score the batch's output file with --replies.`)
  const failed = replayed.flatMap(({ id, outcome, unanswered }) =>
    'failure' in outcome && !unanswered ? { id, reason: outcome.failure } : [],
  )
  if (failed.length === 0) return EXIT.done
  console.error(notWritten(failed))
  return EXIT.failed
}

async function judgeAndReport(evaluation: Evaluation, options: Options, redact: (text: string) => string) {
  const { cases, config, model } = evaluation
  const { requests, replies, graderRequests, graderReplies } = options
  const recordedGrades = graderReplies === undefined ? undefined : readReplies(graderReplies, config.model, GraderReply)
  const { outcomes, afterLook } =
    replies === undefined
      ? { outcomes: await askLive(evaluation, options.cache), afterLook: [] }
      : await readBatch(evaluation, replies)

  const grades = collectGrades(cases, outcomes, recordedGrades ?? new Map())
  const scored = score(cases, outcomes, config.questions, recordedGrades && grades)
  console.log(redact(options.json ? JSON.stringify(scored, null, 2) : renderReport(scored)))

  if (graderRequests !== undefined) {
    const forGrader = grades.ungraded.map(({ grading }) => ({ id: grading.id, body: model.request(grading.prompt) }))
    writeRequests(graderRequests, forGrader)
    console.error(`Wrote ${forGrader.length} requests to ${graderRequests}. Give their output to --grader-replies.`)
  }
  if (requests !== undefined) writeRequests(requests, afterLook)
  if (requests !== undefined && afterLook.length > 0) {
    console.error(`Wrote ${afterLook.length} requests to ${requests}. Add their output to ${replies}, and run again.`)
    return EXIT.waiting
  }
  return scored.unscored.length + scored.ungraded.length === 0 ? EXIT.done : EXIT.failed
}

/** The cases go one at a time, since the index of a repository serves one commit at a time. */
async function replay({ cases, model, judgeCase }: Evaluation, replies: RecordedReplies<Reply>) {
  const replayed: { id: string; outcome: Outcome; unanswered: BatchRequest | undefined }[] = []
  for (const row of cases) {
    const replaying = replayReplies(row.id, replies, model)
    const result = await judgeCase(row, replaying)
    replayed.push({ id: row.id, outcome: { ...replaying.usage, ...result }, unanswered: replaying.unanswered })
  }
  return replayed
}

async function readBatch(evaluation: Evaluation, file: string) {
  const replies = readReplies(file, evaluation.config.model, Reply)
  if (!evaluation.cases.some(({ id }) => replies.has(id))) {
    const remedy = "Name the cases file that its requests were made from, and join all the rounds' output files."
    throw new UsageError(`${file} answers none of the cases. ${remedy}`)
  }
  const replayed = await replay(evaluation, replies)
  return {
    outcomes: replayed.map(({ outcome }) => outcome),
    afterLook: replayed.flatMap(({ outcome, unanswered }) => (outcome.rounds > 0 && unanswered ? unanswered : [])),
  }
}

async function askLive({ cases, config, model, judgeCase }: Evaluation, folder?: string): Promise<Outcome[]> {
  model.requireKey()
  const cache = openCache(folder ?? join(config.dataDir, 'eval-cache'), model.provider.baseUrl)
  const { meter, spent } = capSpending(config.budget.dailyUsd)
  const format = '{bar} {value}/{total} cases, {spent} spent in this run'
  const bar = new SingleBar({ format, noTTYOutput: true, notTTYSchedule: 10_000, linewrap: true })
  bar.start(cases.length, 0, { spent: dollars(0) })
  try {
    const onDone = () => bar.increment(1, { spent: dollars(spent()) })
    return await judgeLive(cases, { judgeCase, model, cache, meter, concurrency: config.concurrency, onDone })
  } finally {
    bar.stop()
  }
}
