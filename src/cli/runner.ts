import { loadConfig } from '../config/load.ts'
import { type AgentConfig, type Config, configSchema } from '../config/schema.ts'
import { openSecrets, type Secrets } from '../config/secrets.ts'
import { excludedIn } from '../harness/plan/code.ts'
import { plain } from '../harness/run/process.ts'
import type { Outcome, Runner } from '../harness/run/run.ts'
import { UsageError } from '../lib/errors.ts'
import { createModel } from '../model/client.ts'
import { EXIT, type ExitCode } from './exit-codes.ts'

export interface AgentOptions {
  config: string
  agent?: string
}

export interface Wiring extends Pick<Runner, 'model' | 'redact' | 'say'> {
  config: Config
  secrets: Secrets
  env: NodeJS.ProcessEnv
  /** The agent is looked up only now, since `plan` needs none. */
  runner: () => Runner & { name: string }
}

export const EXIT_OF: Record<Outcome['end'], ExitCode> = {
  done: EXIT.done,
  paused: EXIT.done,
  blocked: EXIT.failed,
  waiting: EXIT.waiting,
}

/** Builds what `plan`, `run`, `run-all` and `work` share. */
export function wire(config: Config, secrets: Secrets, agent?: string, print = console.log, env = process.env): Wiring {
  const model = createModel(config.model, secrets)
  const { redact } = secrets
  const say = (line: string) => print(plain(redact(line)))
  const runner = () => ({ ...agentOf(config, agent), model, env, exclude: excludedIn(config), redact, say })
  return { config, secrets, env, model, redact, say, runner }
}

export async function withWiring(options: AgentOptions, use: (wiring: Wiring) => Promise<ExitCode>): Promise<ExitCode> {
  const config = loadConfig(options.config)
  if (options.agent) agentOf(config, options.agent)
  const secrets = await openSecrets(config, process.env)
  try {
    return await use(wire(config, secrets, options.agent))
  } finally {
    secrets.close()
  }
}

/** With no agents in the config, the configured model does the work. */
function agentOf(config: Config, given: string | undefined): { name: string; agent: AgentConfig } {
  const listed = Object.entries(config.agents ?? {})
  const names = listed.map(([name]) => name).join(', ')
  const agents =
    listed.length || given ? listed : Object.entries(configSchema.parse({ agents: { llm: {} } }).agents ?? {})
  const [found, ...others] = agents.filter(([name]) => !given || name.toLowerCase() === given.toLowerCase())
  const advice = names ? `It has ${names}.` : 'Add one under "agents".'
  if (!found) throw new UsageError(`The config has no agent named ${given}. ${advice}`)
  if (others.length) throw new UsageError(`Name an agent with --agent: one of ${names}.`)
  return { name: found[0], agent: found[1] }
}
