import type { AgentConfig } from '../config/schema.ts'
import type { Model } from '../model/client.ts'
import type { Decision } from '../plan/decisions.ts'
import type { Plan, PlanFolder } from '../plan/folder.ts'
import type { Check } from './checks.ts'
import { commandExecutor } from './command-executor.ts'
import type { Repository } from './git.ts'
import { llmExecutor } from './llm-executor.ts'
import { guardOf } from './plan-guard.ts'
import { minimalEnv } from './process.ts'
import { treeOf } from './tree.ts'

const SECRET_NAME = /key|token|secret|passw|credential/i
const SHORTEST_SECRET = 8

/** Who does the work, and with what. */
export interface Runner {
  agent: AgentConfig
  model: Model
  env: NodeJS.ProcessEnv
  redact: (text: string) => string
  /** Tells a person of progress. */
  say: (line: string) => void
}

export type Outcome =
  | { end: 'done'; checks: Check[] }
  | { end: 'blocked'; blocker: string; checks: Check[] }
  | { end: 'waiting'; open: Decision[] }
  /** Stopped between tasks, as the caller asked. */
  | { end: 'paused' }

export type Run = ReturnType<typeof openRun>

/** The parts that one run of one plan works with. */
export function openRun(runner: Runner, repository: Repository, folder: PlanFolder) {
  const { agent, model, env } = runner
  const tree = treeOf(repository, folder)
  const redact = redactorFor(runner)
  return {
    ...runner,
    repository,
    folder,
    tree,
    redact,
    guard: guardOf(folder, tree),
    execute: agent.command ? commandExecutor(agent.command, redact) : llmExecutor({ model, repository, redact }),
    process: { cwd: repository.root, env: minimalEnv(env, agent.env), timeoutMs: agent.timeout, pulse: tree.pulse },
    verifyOf: (plan: Plan) => [...new Set([...agent.verify, ...(plan.partial?.verify ?? [])])],
  }
}

/** Results are committed and posted, so the agent's own keys are blanked as well as ours. */
function redactorFor({ agent, env, redact }: Runner) {
  const secrets = agent.env
    .filter((name) => SECRET_NAME.test(name))
    .flatMap((name) => env[name] ?? [])
    .filter((value) => value.length >= SHORTEST_SECRET)
  return (text: string) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), redact(text))
}
