import { join } from 'node:path'
import type { AgentConfig } from '../../config/schema.ts'
import type { Repository } from '../../git/repository.ts'
import { minimalEnv } from '../../lib/environment.ts'
import type { Model } from '../../model/client.ts'
import type { Decision } from '../plan/decisions.ts'
import type { Plan, PlanFolder } from '../plan/folder.ts'
import { commandsOf } from '../plan/named-checks.ts'
import type { Check } from './checks.ts'
import { commandExecutor } from './command-executor.ts'
import { llmExecutor } from './llm-executor.ts'
import { guardOf } from './plan-guard.ts'
import { redactorFor } from './secrets.ts'
import { treeOf } from './tree.ts'

/** Who does the work, and with what. */
export interface Runner {
  agent: AgentConfig
  model: Model
  env: NodeJS.ProcessEnv
  /** Globs of the files that no model may see. */
  exclude?: string[] | undefined
  redact: (text: string) => string
  /** Tells a person of progress. */
  say: (line: string) => void
}

export type Outcome =
  /** `result` is what the executor printed for the last task. */
  | { end: 'done'; checks: Check[]; result: string | undefined }
  | { end: 'blocked'; blocker: string; checks: Check[] }
  | { end: 'waiting'; open: Decision[] }
  /** Stopped between tasks, as the caller asked. */
  | { end: 'paused' }

export type Run = ReturnType<typeof openRun>

/** The parts that one run of one plan works with. `signal` ends the executor and the checks. */
export function openRun(runner: Runner, repository: Repository, folder: PlanFolder, signal?: AbortSignal) {
  const { agent, model, env, exclude } = runner
  const tree = treeOf(repository, folder)
  const redact = redactorFor(env, agent.env, runner.redact)
  const limits = { timeoutMs: agent.timeout, aliveFile: tree.aliveFile, signal }
  const process = { cwd: repository.root, env: minimalEnv(env, agent.env), ...limits }
  return {
    ...runner,
    repository,
    folder,
    tree,
    redact,
    guard: guardOf(folder, tree, redact),
    execute: agent.command
      ? commandExecutor(agent.command, redact)
      : llmExecutor({ model, repository, redact, exclude }),
    /** The executor starts at the root, where the plan's paths start. The checks run in the package. */
    process,
    checksProcess: { ...process, cwd: join(repository.root, repository.packageDir) },
    verifyOf: (plan: Plan) => [
      ...new Set([...agent.verify, ...commandsOf(plan, agent.checks), ...(plan.partial?.verify ?? [])]),
    ],
  }
}
