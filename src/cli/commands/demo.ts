import { randomBytes } from 'node:crypto'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { statusOf } from '../../app/status.ts'
import { loadConfig, parseConfig } from '../../config/load.ts'
import type { Config } from '../../config/schema.ts'
import { openSecrets } from '../../config/secrets.ts'
import { commentPrinter, converse, fileIssue } from '../../demo/conversation.ts'
import { startModel } from '../../demo/sandbox/model.ts'
import { startTracker } from '../../demo/sandbox/tracker.ts'
import { scratchFolder } from '../../demo/scratch.ts'
import { aside, heading } from '../../demo/screen.ts'
import { demoFile, readStory, scriptedReply } from '../../demo/story.ts'
import { createRepository } from '../../git/repository.ts'
import { workIssue } from '../../harness/work/work-issue.ts'
import { packageFile } from '../../lib/files.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { EXIT_OF, wire } from '../runner.ts'
import { startService } from '../service.ts'
import { untilSignal } from '../signals.ts'
import { openWorker } from '../worker.ts'

const newToken = () => randomBytes(16).toString('hex')

/** With no config, the key at hand may be another provider's. With no price, the budget would not hold. */
function callableModel(configFile: string): Config['model'] | undefined {
  const { model } = loadConfig(configFile)
  return model.hasConfigFile && model.price ? model : undefined
}

export async function run(options: { config: string; keep?: boolean }): Promise<ExitCode> {
  // The sandbox is on loopback, which a proxy cannot reach.
  process.env.no_proxy = `127.0.0.1,${process.env.no_proxy ?? process.env.NO_PROXY ?? ''}`
  const story = readStory()
  const key = process.env.OPENAI_API_KEY?.trim()
  const realModel = key ? callableModel(options.config) : undefined
  const { folder, leaveSignals } = scratchFolder()
  const [tracker, scripted] = await Promise.all([
    startTracker(),
    startModel({ reply: (call) => scriptedReply(story, call) }),
  ])
  const sandbox = parseConfig({
    dataDir: join(folder, 'data'),
    logLevel: 'silent',
    server: { port: 0 },
    youtrack: { url: tracker.url },
    model: { baseUrl: scripted.url },
    members: story.members,
    agents: { coder: { skills: 'JavaScript', verify: [story.verify] } },
  })
  const config = { ...sandbox, model: realModel ?? sandbox.model }
  const env = {
    YOUTRACK_TOKEN: tracker.token,
    OPENAI_API_KEY: realModel ? key : scripted.key,
    WEBHOOK_TOKEN: newToken(),
    ADMIN_TOKEN: newToken(),
  }
  const closeSandbox = () => Promise.all([tracker.close(), scripted.close()])
  const service = await startService(config, env).catch(async (error) => {
    await closeSandbox()
    throw error
  })

  try {
    aside('This is the real service, talking over HTTP to a sandbox in place of YouTrack. The people are scripted.')
    aside(
      realModel
        ? `The model is ${realModel.name}.`
        : 'The model is scripted too. With a config and OPENAI_API_KEY, the demo uses your real one.',
    )
    heading('1. Triage')
    const issue = fileIssue(tracker, story)
    const printComments = commentPrinter(issue)
    const headers = { authorization: `Bearer ${env.WEBHOOK_TOKEN}` }
    const webhook = async () =>
      void (await (await fetch(`${service.url}/triage/${issue.key}`, { method: 'POST', headers })).text())
    const reply = (login: string, text: string) => {
      tracker.comment(issue, login, text)
      return webhook()
    }
    await webhook()
    const status = () => statusOf(service.store, issue.key)
    const end = await converse({ status, printComments, reply }, realModel ? {} : story.typed)
    aside(
      `\n${issue.key} is ${end.status}. ${end.reason} Model calls: ${await service.store.ledger.callsSince(issue.id, 0)}.`,
    )

    const stuck = end.status === 'failed' ? EXIT.failed : EXIT.waiting
    const code = end.status === 'ready' ? await work(config, env, join(folder, 'repository'), issue.key) : stuck
    printComments()
    if (!options.keep) {
      aside('\nTo see the dashboard, add --keep; in a clone that is `npm run demo -- --keep`.')
      aside(`To connect your YouTrack, follow ${packageFile('docs/setup.md')}`)
      return code
    }
    const { seedSampleHistory } = await import('../../demo/sandbox/sample-history.ts')
    await seedSampleHistory(service.store)
    const stopped = untilSignal()
    leaveSignals()
    heading('3. The dashboard')
    console.log(`\nOpen ${service.url} with any user name and the password ${env.ADMIN_TOKEN}`)
    aside(`It also holds made-up history, in the project SAMPLE. Ctrl-C ends it, and removes ${folder}.`)
    await stopped
    return code
  } finally {
    await service.stop(0)
    await closeSandbox()
  }
}

async function work(config: Config, env: NodeJS.ProcessEnv, dir: string, key: string): Promise<ExitCode> {
  heading('2. The agent takes it, in a scratch repository')
  aside(`${dir}\n`)
  cpSync(demoFile('repository'), dir, { recursive: true })
  const repository = await createRepository(dir, process.env)
  const wiring = wire(config, await openSecrets(config, env))
  const { end, report } = await workIssue(await openWorker(wiring, repository), key)
  wiring.say(report)
  return EXIT_OF[end]
}
