import { statusOf } from '../../app/status.ts'
import { loadConfig } from '../../config/load.ts'
import { openSecrets } from '../../config/secrets.ts'
import {
  commentPrinter,
  converse,
  fileIssue,
  printCodeRead,
  printIssue,
  untilSettled,
} from '../../demo/conversation.ts'
import type { SandboxIssue } from '../../demo/sandbox/tracker.ts'
import { type ScratchFolder, scratchFolder } from '../../demo/scratch.ts'
import { aside, heading } from '../../demo/screen.ts'
import { type RealModel, type Sandbox, startSandbox } from '../../demo/start-sandbox.ts'
import { readStory, type Story } from '../../demo/story.ts'
import { workIssue } from '../../harness/work/work-issue.ts'
import { packageFile } from '../../lib/files.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { EXIT_OF, wire } from '../runner.ts'
import { type Service, startService } from '../service.ts'
import { untilSignal } from '../signals.ts'
import { openWorker } from '../worker.ts'

interface Demo {
  story: Story
  sandbox: Sandbox
  service: Service
  realModel: RealModel | undefined
}

export async function run(options: { config: string; keep?: boolean }): Promise<ExitCode> {
  // The sandbox is on loopback, which a proxy cannot reach.
  process.env.no_proxy = `127.0.0.1,${process.env.no_proxy ?? process.env.NO_PROXY ?? ''}`
  const story = readStory()
  const realModel = findRealModel(options.config)
  const folder = scratchFolder()
  let sandbox: Sandbox | undefined
  let service: Service | undefined
  try {
    sandbox = await startSandbox(story, folder.path, realModel)
    service = await startService(sandbox.config, sandbox.secrets)
    const demo = { story, sandbox, service, realModel }
    const exitCode = await play(demo)
    if (options.keep) {
      await keepRunning(demo, folder)
    } else {
      aside('\nTo see the dashboard and answer a question yourself, add --keep; in a clone, `npm run demo -- --keep`.')
      aside(`To connect your YouTrack, follow ${packageFile('docs/setup.md')}`)
    }
    return exitCode
  } finally {
    await service?.stop(0)
    await sandbox?.close()
    folder.remove()
  }
}

/** With no config, the key at hand may be another provider's. With no price, the budget would not hold. */
function findRealModel(configFile: string): RealModel | undefined {
  const key = process.env.OPENAI_API_KEY?.trim()
  if (!key) return undefined
  const { model } = loadConfig(configFile)
  return model.hasConfigFile && model.price ? { config: model, key } : undefined
}

async function sendWebhook({ service, sandbox }: Demo, { key }: SandboxIssue): Promise<void> {
  const headers = { authorization: `Bearer ${sandbox.secrets.WEBHOOK_TOKEN}` }
  const response = await fetch(`${service.url}/triage/${key}`, { method: 'POST', headers })
  await response.text()
}

async function play(demo: Demo): Promise<ExitCode> {
  const { story, sandbox, service, realModel } = demo
  const { tracker } = sandbox
  aside('This is the real service, talking over HTTP to a sandbox in place of YouTrack. The people are scripted.')
  aside(
    realModel
      ? `The model is ${realModel.config.name}.`
      : 'The model is scripted too. With a config and OPENAI_API_KEY, the demo uses your real one.',
  )

  heading('1. Triage')
  const issue = fileIssue(tracker, story.issue)
  printIssue(issue)
  const printComments = commentPrinter(issue)
  const status = () => statusOf(service.store, issue.key)
  const reply = (login: string, text: string) => {
    tracker.comment(issue, login, text)
    return sendWebhook(demo, issue)
  }
  await sendWebhook(demo, issue)
  await untilSettled(status)
  printCodeRead((await service.store.issues.get(issue.id))?.memory.judgement?.code)
  const end = await converse({ status, printComments, reply }, realModel ? {} : story.typed)
  const calls = await service.store.ledger.callsSince(issue.id, 0)
  aside(`\n${issue.key} is ${end.status}. ${end.reason} Model calls: ${calls}.`)
  if (end.status !== 'ready') return end.status === 'failed' ? EXIT.failed : EXIT.waiting

  heading('2. The agent takes it, in a worktree of its own')
  aside(`The repository is ${sandbox.repository.root}\n`)
  const exitCode = await work(sandbox, issue)
  printComments()
  aside(`\n${issue.key} is now in the state "${tracker.fieldOf(issue, 'State')}".`)
  return exitCode
}

async function work({ config, secrets, repository, workEnv }: Sandbox, issue: SandboxIssue): Promise<ExitCode> {
  const wiring = wire(config, await openSecrets(config, secrets), undefined, console.log, workEnv)
  const { end, report } = await workIssue(await openWorker(wiring, repository), issue.key)
  wiring.say(report)
  return EXIT_OF[end]
}

/** Fills the dashboard, files an issue for the visitor to answer, and waits for Ctrl-C. */
async function keepRunning(demo: Demo, folder: ScratchFolder): Promise<void> {
  const { story, service } = demo
  const { tracker, secrets } = demo.sandbox
  const { seedSampleHistory } = await import('../../demo/sandbox/sample-history.ts')
  await seedSampleHistory(service.store)
  const second = fileIssue(tracker, story.secondIssue)
  // The service has not yet heard of the agent's comments on the first issue.
  await Promise.all([...tracker.issues.values()].map((issue) => sendWebhook(demo, issue)))
  await untilSettled(() => statusOf(service.store, second.key))
  // This stands in for the YouTrack app. A webhook fails only while the service is stopping.
  tracker.onChange = (issue) => void sendWebhook(demo, issue).catch(() => {})

  const stopped = untilSignal()
  folder.releaseSignals()
  heading('3. Your turn')
  console.log(`
Answer the bot, as one of the people: ${tracker.url}/issue/${second.key}
Open ${service.url} with any user name and the password ${secrets.ADMIN_TOKEN}
Try the routes at ${service.url}/docs with the webhook token ${secrets.WEBHOOK_TOKEN}
`)
  aside(`The dashboard also holds made-up history, in the project SAMPLE. Ctrl-C ends it, and removes ${folder.path}.`)
  await stopped
}
