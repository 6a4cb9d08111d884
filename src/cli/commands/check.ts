import { existsSync } from 'node:fs'
import { styleText } from 'node:util'
import { checkDraft, checkIssue } from '../../app/check.ts'
import type { Preview } from '../../app/preview.ts'
import { loadConfig } from '../../config/load.ts'
import type { Config } from '../../config/schema.ts'
import { openSecrets, type Secrets } from '../../config/secrets.ts'
import { Fault, UsageError } from '../../lib/errors.ts'
import { readTaskFile } from '../../lib/files.ts'
import { ISSUE_ID } from '../../youtrack/ids.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { openPreviewTools } from '../preview-tools.ts'

interface Options {
  config: string
  json?: boolean
  project?: string
}

export async function run(source: string, options: Options): Promise<ExitCode> {
  const config = loadConfig(options.config)
  const secrets = await openSecrets(config, process.env)
  const check = ISSUE_ID.test(source) && !existsSync(source) ? inTracker : inFile
  const { status, reason, comments } = await check(source, config, secrets, options).catch((error) => {
    if (!(error instanceof Fault && options.json)) throw error
    return { status: 'failed', reason: error.message, comments: [] }
  })

  const shown = comments.map(
    ({ kind, text, edit }) => `${styleText('dim', `${edit ? 'Would edit' : 'Would post'} (${kind}):`)}\n\n${text}\n`,
  )
  const report = [...shown, `${styleText('bold', status)}: ${reason.replace(/\p{Cc}/gu, ' ')}`].join('\n')
  console.log(secrets.redact(options.json ? JSON.stringify({ status, reason, comments }, null, 2) : report))
  return status === 'ready' ? EXIT.done : status === 'failed' ? EXIT.failed : EXIT.waiting
}

/** The tracker's libraries take a while to load, and a draft may need none of them. */
async function openYouTrack(config: Config, secrets: Secrets) {
  const { createYouTrack } = await import('../../youtrack/client.ts')
  return createYouTrack(config.youtrack, secrets)
}

async function inTracker(id: string, config: Config, secrets: Secrets, { project }: Options): Promise<Preview> {
  if (project !== undefined)
    throw new UsageError(`--project is for a draft. ${id} is judged in the project that it is in.`)
  const youtrack = await openYouTrack(config, secrets)
  const tools = await openPreviewTools(config, secrets, youtrack)
  return checkIssue({ ...tools, youtrack }, id).finally(tools.close)
}

async function inFile(file: string, config: Config, secrets: Secrets, { project }: Options): Promise<Preview> {
  const draft = readTaskFile(file)
  // With the tracker at hand, a project's draft also sees the issues that it names and earlier decisions.
  const hasTracker = project !== undefined && config.youtrack.url && secrets.get('YOUTRACK_TOKEN')
  const tools = await openPreviewTools(config, secrets, hasTracker ? await openYouTrack(config, secrets) : undefined)
  return checkDraft(tools, { ...draft, project }).finally(tools.close)
}
