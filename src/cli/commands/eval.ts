import { join } from 'node:path'
import { SingleBar } from 'cli-progress'
import pMap from 'p-map'
import { loadConfig } from '../../config/load.ts'
import type { Config } from '../../config/schema.ts'
import { openSecrets } from '../../config/secrets.ts'
import { readReplies, writeRequests } from '../../evaluation/batch.ts'
import { openCache } from '../../evaluation/cache.ts'
import { type Case, readCases } from '../../evaluation/cases.ts'
import { jobFor } from '../../evaluation/job.ts'
import { judgeLive } from '../../evaluation/live.ts'
import type { Outcome } from '../../evaluation/outcome.ts'
import { dollars, printable, renderReport } from '../../evaluation/report.ts'
import { score } from '../../evaluation/score.ts'
import { capSpending } from '../../evaluation/spending.ts'
import { UsageError } from '../../lib/errors.ts'
import { packageFile } from '../../lib/files.ts'
import { createModel, type Model } from '../../model/client.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'

interface Options {
  config: string
  requests?: string
  replies?: string
  cache?: string
  json?: boolean
}

export async function run(file: string | undefined, options: Options): Promise<ExitCode> {
  const { requests, replies } = options
  if (requests !== undefined && replies !== undefined) throw new UsageError('Give --requests or --replies, not both.')
  const config = loadConfig(options.config)
  const cases = readCases(file ?? packageFile('examples/cases.jsonl'))
  if (requests !== undefined) return withModel(config, (model) => writeBatch(requests, cases, config, model))

  const outcomes =
    replies === undefined
      ? await withModel(config, (model) => askLive(options.cache, cases, config, model))
      : readBatch(replies, cases, config)
  const scored = score(cases, outcomes, config.questions.minRisk)
  console.log(options.json ? JSON.stringify(scored, null, 2) : renderReport(scored))
  return scored.unscored.length === 0 ? EXIT.done : EXIT.failed
}

async function withModel<Result>(config: Config, work: (model: Model) => Promise<Result>): Promise<Result> {
  const secrets = await openSecrets(config, process.env)
  try {
    return await work(createModel(config.model, secrets))
  } finally {
    secrets.close()
  }
}

async function writeBatch(file: string, cases: Case[], config: Config, model: Model): Promise<ExitCode> {
  const requests = await pMap(cases, async (row) => {
    const job = jobFor(row, config, model)
    return { id: row.id, body: job.request, fits: await job.fits() }
  })
  const fitting = requests.filter(({ fits }) => fits)
  writeRequests(file, fitting)
  console.error(`Wrote ${fitting.length} requests to ${file}. Score the batch's output file with --replies.`)
  const tooLong = requests.filter(({ fits }) => !fits).map(({ id }) => id)
  if (tooLong.length === 0) return EXIT.done
  console.error(printable(`Left out, since they exceed model.maxInputTokens: ${tooLong.join(', ')}`))
  return EXIT.failed
}

function readBatch(file: string, cases: Case[], config: Config): Outcome[] {
  const outcomes = readReplies(file, config.model)
  if (!cases.some(({ id }) => outcomes.has(id))) {
    throw new UsageError(`${file} answers none of the cases. Name the cases file that its requests were made from.`)
  }
  return cases.map(({ id }) => outcomes.get(id) ?? { usd: 0, failure: 'The file has no reply with this custom_id.' })
}

async function askLive(folder: string | undefined, cases: Case[], config: Config, model: Model): Promise<Outcome[]> {
  model.requireKey()
  const cache = openCache(folder ?? join(config.dataDir, 'eval-cache'), model.provider.baseUrl)
  const jobs = cases.map((row) => jobFor(row, config, model))
  const { meter, spent } = capSpending(config.budget.dailyUsd)
  const format = '{bar} {value}/{total} cases, {spent} spent in this run'
  const bar = new SingleBar({ format, noTTYOutput: true, notTTYSchedule: 10_000, linewrap: true })
  bar.start(cases.length, 0, { spent: dollars(0) })
  try {
    const onDone = () => bar.increment(1, { spent: dollars(spent()) })
    return await judgeLive(jobs, { cache, meter, concurrency: config.concurrency, onDone })
  } finally {
    bar.stop()
  }
}
