// What the demo's service talks to: a tracker, a model and a repository, all on this machine.
import { randomBytes } from 'node:crypto'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { parseConfig } from '../config/load.ts'
import type { Config, ModelConfig } from '../config/schema.ts'
import { createRepository } from '../git/repository.ts'
import { startModel } from './sandbox/model.ts'
import { startTracker } from './sandbox/tracker.ts'
import { scriptedReply } from './scripted-model.ts'
import { demoFile, type Story } from './story.ts'

export interface RealModel {
  config: ModelConfig
  key: string
}

export type Sandbox = Awaited<ReturnType<typeof startSandbox>>

const newToken = () => randomBytes(16).toString('hex')

export async function startSandbox(story: Story, folder: string, realModel: RealModel | undefined) {
  const repositoryDir = join(folder, 'shop')
  cpSync(demoFile('repository'), repositoryDir, { recursive: true })
  // The visitor's git settings stay out of it, so that no commit asks for their signing key.
  const gitEnv = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' }
  const repository = await createRepository(repositoryDir, gitEnv)

  const tracker = await startTracker()
  tracker.project('DEMO', { description: story.project })
  for (const login of Object.keys(story.members)) tracker.user(login)
  const scripted = await startModel({ reply: (call) => scriptedReply(story, call, tracker.findIssue('DEMO-2')) })

  const settings = parseConfig({
    dataDir: join(folder, 'data'),
    logLevel: 'silent',
    server: { port: 0 },
    youtrack: { url: tracker.url },
    model: { baseUrl: scripted.url },
    // A sweep would look for the dashboard's made-up issues in the tracker, and drop them.
    timing: { sweep: 'off' },
    members: story.members,
    projects: { DEMO: { repository: { url: repositoryDir }, states: story.states } },
    agents: { coder: { skills: 'JavaScript', verify: [story.verify] } },
  })
  const config: Config = { ...settings, model: realModel?.config ?? settings.model }
  return {
    tracker,
    repository,
    config,
    secrets: {
      YOUTRACK_TOKEN: tracker.token,
      OPENAI_API_KEY: realModel?.key ?? scripted.key,
      WEBHOOK_TOKEN: newToken(),
      ADMIN_TOKEN: newToken(),
    },
    /** Keeps the agent's worktree inside the demo's folder. */
    workEnv: { ...gitEnv, XDG_STATE_HOME: join(folder, 'state') },
    close: () => Promise.all([tracker.close(), scripted.close()]),
  }
}
