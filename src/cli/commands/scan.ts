import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { SingleBar } from 'cli-progress'
import { loadConfig } from '../../config/load.ts'
import type { Config } from '../../config/schema.ts'
import { openSecrets } from '../../config/secrets.ts'
import { capSpending } from '../../evaluation/spending.ts'
import { messageOf, UsageError } from '../../lib/errors.ts'
import { mapStrings } from '../../lib/map-strings.ts'
import { createModel } from '../../model/client.ts'
import { openCache } from '../../scan/cache.ts'
import { estimateUsd } from '../../scan/estimate.ts'
import { findIssues, requireWellFormed, whySkipped } from '../../scan/find.ts'
import { judgeAll, PAST_THE_CAP } from '../../scan/judge-all.ts'
import { renderPage } from '../../scan/page.ts'
import type { Row } from '../../scan/row.ts'
import { withSharedReads } from '../../scan/shared-reads.ts'
import { counted, dollars, plain, renderTable } from '../../scan/table.ts'
import { type IssueHead, UNREAD } from '../../triage/index.ts'
import { createYouTrack, type YouTrack } from '../../youtrack/client.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { openPreviewTools } from '../preview-tools.ts'

const BAR = { format: '{bar} {value}/{total} issues, {spent} spent', noTTYOutput: true, notTTYSchedule: 10_000 }

interface Options {
  config: string
  query: string
  limit: number
  maxUsd?: number
  fresh?: boolean
  html?: string
  json?: boolean
}

type Tools = Awaited<ReturnType<typeof openPreviewTools>> & { youtrack: YouTrack }

export async function run(options: Options): Promise<ExitCode> {
  const { query, limit, html } = options
  requireWellFormed(query)
  const config = loadConfig(options.config)
  const secrets = await openSecrets(config, process.env)
  createModel(config.model, secrets).requireKey()
  const youtrack = withSharedReads(createYouTrack(config.youtrack, secrets))
  const tools = { ...(await openPreviewTools(config, secrets, youtrack)), youtrack }
  try {
    const { hits, hasMore } = await findIssues(tools, query, limit)
    // A report that cannot be written should be known before the money is spent.
    if (html !== undefined) writingTo(html, () => appendFileSync(html, ''))
    const judged = await judgeWithProgress(tools, hits, config, options)
    const { rows, usd } = mapStrings(judged, secrets.redact)

    console.log(options.json ? JSON.stringify({ issues: rows, usd, hasMore }, null, 2) : renderTable(rows))
    if (html !== undefined) {
      const facts = { hasMore, usd, trackerUrl: youtrack.url, modelName: config.model.name, date: new Date() }
      writingTo(html, () => writeFileSync(html, renderPage(rows, { ...facts, query: secrets.redact(query) })))
    }
    console.error(['', `This run cost ${dollars(usd)}.`, ...closingNotes(rows, hasMore, options)].join('\n'))
    return rows.some(({ group }) => group === 'failed') ? EXIT.failed : EXIT.done
  } finally {
    await tools.close()
    secrets.close()
  }
}

async function judgeWithProgress(tools: Tools, hits: IssueHead[], config: Config, options: Options) {
  const { maxUsd = config.budget.dailyUsd, fresh = false } = options
  const { model, redact, settings } = tools
  const toJudge = hits.filter((hit) => !whySkipped(hit, settings))
  const projects = [...new Set(toJudge.map(({ project }) => project.key))].join(', ')
  const cache = openCache({ folder: join(config.dataDir, 'scan-cache'), model, redact, fresh })
  const { meter, spent } = capSpending(maxUsd)
  const bar = new SingleBar({ ...BAR, linewrap: true })
  if (toJudge.length > 0) {
    const estimate = `about ${dollars(estimateUsd(toJudge, config, settings))}, and at most ${dollars(maxUsd)}`
    console.error(
      plain(`Judging ${counted(toJudge.length)} of ${projects} with ${config.model.name} will cost ${estimate}.`),
    )
    if (!fresh) console.error('Issues that have not changed since an earlier scan cost nothing.')
    bar.start(hits.length, 0, { spent: dollars(0) })
  }
  try {
    const onRow = () => bar.increment(1, { spent: dollars(spent()) })
    const rows = await judgeAll(tools, hits, { cache, meter, concurrency: config.concurrency, onRow })
    return { rows, usd: spent() }
  } finally {
    bar.stop()
  }
}

function closingNotes(rows: Row[], hasMore: boolean, { html, limit }: Options): string[] {
  const notes: string[] = []
  const failed = rows.filter(({ group }) => group === 'failed').length
  const withoutCode = rows.filter(({ unread }) => unread.some((name) => name.startsWith(UNREAD.repository))).length
  if (rows.length === 0) notes.push('The search found no issue. YouTrack also finds none for a misspelt field name.')
  if (hasMore) notes.push(`The search finds more than ${counted(limit)}. Raise --limit to judge the rest.`)
  if (withoutCode > 0) {
    notes.push(`A repository could not be read for ${counted(withoutCode)}. Run \`issue-triage doctor\` to see why.`)
  }
  if (failed > 0) {
    const remedy = rows.some(({ reason }) => reason === PAST_THE_CAP) ? 'Run again, or raise --max-usd' : 'Run again'
    notes.push(`${counted(failed)} could not be judged. ${remedy}: the others are not paid for twice.`)
  }
  if (html !== undefined) notes.push(`The report is in ${html}.`)
  return notes
}

function writingTo(file: string, write: () => void): void {
  try {
    write()
  } catch (error) {
    throw new UsageError(`Cannot write the report to ${file}: ${messageOf(error)}`)
  }
}
