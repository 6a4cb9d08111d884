import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, relative } from 'node:path'
import { createInterface } from 'node:readline/promises'
import { parseConfig } from '../../config/load.ts'
import { openSecrets, type SecretName, type Secrets } from '../../config/secrets.ts'
import { Fault, messageOf, UsageError } from '../../lib/errors.ts'
import { packageFile } from '../../lib/files.ts'
import { providerFor } from '../../model/providers.ts'
import { configText, type Setup } from '../../setup/config-text.ts'
import { createInterview, type Flags } from '../../setup/interview.ts'
import { nextSteps } from '../../setup/next-steps.ts'
import { findPeople } from '../../setup/people.ts'
import type { Prompter } from '../../setup/questions.ts'
import { createSurvey } from '../../setup/survey.ts'
import { createYouTrack } from '../../youtrack/client.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'

export async function run(options: Flags & { config: string; yes?: boolean }): Promise<ExitCode> {
  const file = options.config
  if (existsSync(file)) throw new UsageError(`${file} exists. Edit it, or name a new file with --config.`)
  const secrets = await openSecrets(parseConfig({}), process.env)
  if (!secrets.get('YOUTRACK_TOKEN')) {
    throw new UsageError("YOUTRACK_TOKEN is not set. Set it, or YOUTRACK_TOKEN_FILE, to the bot's permanent token.")
  }
  const interview = createInterview(options, process.stdin.isTTY && !options.yes ? askOnTerminal : undefined)
  const { setup, bot } = await gatherSetup(interview, secrets, file)
  writeNew(file, secrets.redact(configText(setup)))

  const { needsKey } = providerFor(parseConfig({ model: setup.model }).model)
  const needed: SecretName[] = needsKey ? ['OPENAI_API_KEY', 'WEBHOOK_TOKEN'] : ['WEBHOOK_TOKEN']
  const unset = needed.filter((name) => !secrets.get(name))
  console.log(`Wrote ${file}\n\nWhat remains:\n${nextSteps(file, setup, bot, unset)}`)
  return EXIT.done
}

async function gatherSetup(interview: ReturnType<typeof createInterview>, secrets: Secrets, file: string) {
  const url = await interview.url()
  const settings = parseConfig({ youtrack: { url } }).youtrack
  const youtrack = createYouTrack(settings, secrets)
  const bot = await youtrack.me()
  const open = (await youtrack.projects()).filter(({ helpdesk }) => !helpdesk)
  if (open.length === 0) {
    throw new Fault(
      'youtrack',
      'The bot sees no project that it can triage. Give it a role in one that is no helpdesk.',
    )
  }
  const triaged = await interview.projects(open)
  const setup: Setup = {
    schemaFile: relative(dirname(file), packageFile('config/issue-triage.schema.json')),
    url: youtrack.url,
    triaged,
    repositories: await interview.repositories(triaged, dirname(file)),
    left: open.filter((project) => !triaged.includes(project)),
    language: await interview.language(),
    model: await interview.model(),
    people: await findPeople(createSurvey(youtrack.http), triaged, bot, settings.assigneeField),
  }
  return { setup, bot }
}

/** One reader per question, so that Ctrl+C works as usual while YouTrack is read. */
const askOnTerminal: Prompter = (question) => {
  const terminal = createInterface({ input: process.stdin, output: process.stdout })
  return new Promise<string>((resolve, reject) => {
    const stop = () => reject(new UsageError('\nStopped. Nothing was written.'))
    terminal.once('close', stop).question(question).then(resolve, stop)
  }).finally(() => terminal.close())
}

function writeNew(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, text, { flag: 'wx' })
  } catch (error) {
    throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`)
  }
}
