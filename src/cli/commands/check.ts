import { existsSync } from 'node:fs'
import colors from 'picocolors'
import { preview } from '../../app/preview.ts'
import { settingsFor } from '../../app/settings.ts'
import { loadConfig } from '../../config/load.ts'
import type { Config } from '../../config/schema.ts'
import { openSecrets, type Secrets } from '../../config/secrets.ts'
import { createContextReader, draftMaterial } from '../../judge/index.ts'
import { Fault } from '../../lib/errors.ts'
import { readTaskFile } from '../../lib/files.ts'
import { withRetries } from '../../lib/retry.ts'
import { createModel } from '../../model/client.ts'
import { draftIssue } from '../../triage/index.ts'
import { ISSUE_ID } from '../../youtrack/ids.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'

export async function run(source: string, options: { config: string; json?: boolean }): Promise<ExitCode> {
  const config = loadConfig(options.config)
  const secrets = await openSecrets(config, process.env)
  const check = ISSUE_ID.test(source) && !existsSync(source) ? checkIssue : checkFile
  const result = await check(source, config, secrets).catch((error) => {
    if (!(error instanceof Fault && options.json)) throw error
    return { status: 'failed', reason: error.message, comments: [] }
  })

  const comments = result.comments.map(
    ({ kind, text, edit }) => `${colors.dim(`${edit ? 'Would edit' : 'Would post'} (${kind}):`)}\n\n${text}\n`,
  )
  const report = [...comments, `${colors.bold(result.status)}: ${result.reason.replace(/\p{Cc}/gu, ' ')}`].join('\n')
  console.log(secrets.redact(options.json ? JSON.stringify(result, null, 2) : report))
  return result.status === 'ready' ? EXIT.done : result.status === 'failed' ? EXIT.failed : EXIT.waiting
}

async function checkIssue(id: string, config: Config, secrets: Secrets) {
  const { createYouTrack } = await import('../../youtrack/client.ts')
  const youtrack = createYouTrack(config.youtrack, secrets)
  const [issue, account] = await withRetries(() => Promise.all([youtrack.issue(id), youtrack.me()]))
  if (!issue) throw new Fault('issue', `YouTrack has no issue ${id}, or hides it from the bot.`)
  const readContext = createContextReader({ youtrack, seesImages: config.model.images })
  return preview(issue, settingsFor(config, account), createModel(config.model, secrets), readContext)
}

async function checkFile(file: string, config: Config, secrets: Secrets) {
  const { title, description } = readTaskFile(file)
  const settings = settingsFor(config)
  const issue = draftIssue({ summary: title, description }, settings.bot)
  return preview(issue, settings, createModel(config.model, secrets), async (conversation) =>
    draftMaterial(conversation),
  )
}
