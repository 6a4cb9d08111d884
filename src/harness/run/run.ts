import type { AgentConfig } from '../../config/schema.ts'
import { Redactor } from '../../config/secrets-redactor.ts'
import type { Repository } from '../../git/repository.ts'
import type { Model } from '../../model/client.ts'
import type { Decision } from '../plan/decisions.ts'
import type { Plan, PlanFolder } from '../plan/folder.ts'
import type { Check } from './checks.ts'
import { commandExecutor } from './command-executor.ts'
import { llmExecutor } from './llm-executor.ts'
import { guardOf } from './plan-guard.ts'
import { minimalEnv } from './process.ts'
import { treeOf } from './tree.ts'

const SECRET_NAME = /key|token|secret|passw|credential|authorization|(?:^|_)(?:auth|pass|pat)$/i
/** The login in a proxy's or a database's address. The password alone is too often a plain word, such as `postgres`. */
const LOGIN_IN_URL = /(?<=:\/\/)[^/:]*:[^/]+(?=@)|(?<=[?&])password=[^&]+/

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
    guard: guardOf(folder, tree, redact),
    execute: agent.command ? commandExecutor(agent.command, redact) : llmExecutor({ model, repository, redact }),
    process: { cwd: repository.root, env: minimalEnv(env, agent.env), timeoutMs: agent.timeout, pulse: tree.pulse },
    verifyOf: (plan: Plan) => [...new Set([...agent.verify, ...(plan.partial?.verify ?? [])])],
  }
}

/** Plans and results are committed and posted, so the agent's own keys are blanked as well as ours. */
function redactorFor({ agent, env, redact }: Runner) {
  const own = new Redactor()
  for (const name of agent.env) own.add(SECRET_NAME.test(name) ? env[name] : env[name]?.match(LOGIN_IN_URL)?.[0])
  return (text: string) => own.redact(redact(text))
}
