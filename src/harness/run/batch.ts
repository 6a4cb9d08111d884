import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join, parse } from 'node:path'
import { createRepository } from '../../git/repository.ts'
import { Fault, messageOf, UsageError } from '../../lib/errors.ts'
import { readLogFile } from '../plan/execution-log.ts'
import { FILES, freeName, planFolder } from '../plan/folder.ts'
import { type PartialPlan, readPartialPlan } from '../plan/partial.ts'
import { type FileSource, planFile } from '../plan/source.ts'
import { runPlan } from './loop.ts'
import { type Outcome, openRun, type Runner } from './run.ts'

export interface Trial {
  slug: string
  partial: PartialPlan
  outcome: Outcome
  /** The steps that the model proposed. */
  generated: string[]
  /** How often work was sent back to the executor. */
  repairs: number
  ms: number
  /** The repository that holds the work. */
  dir: string
}

type Entry = FileSource & { partial: PartialPlan }

/** Reads every plan before the first one runs, so that a mistake in the last costs nothing. */
export function partialPlansIn(folder: string): Entry[] {
  let names: string[]
  try {
    names = readdirSync(folder).filter((name) => /^[^.].*\.json$/i.test(name))
  } catch (error) {
    throw new UsageError(`Cannot read ${folder}: ${messageOf(error)}`)
  }
  if (!names.length) throw new UsageError(`${folder} holds no partial plan (.json).`)
  return names.sort().map((name) => {
    const file = join(folder, name)
    return { kind: 'partial', slug: parse(name).name, file, partial: readPartialPlan(file) }
  })
}

/** Runs a plan in a new repository under `out`. Only the plan's own checks count: the agent's are for its project. */
export async function tryPlan(runner: Runner, entry: Entry, out: string): Promise<Trial> {
  const { slug, partial } = entry
  const dir = freeName((count) => join(out, `${slug}.${count}`))
  mkdirSync(dir, { recursive: true })
  const repository = await createRepository(dir, runner.env)
  const folder = planFolder(repository.root, slug)
  const run = openRun({ ...runner, agent: { ...runner.agent, verify: [] } }, repository, folder)
  await planFile(folder, entry, run)

  const started = performance.now()
  const outcome = await runPlan(run).catch((error): Outcome => {
    if (error instanceof Fault) return { end: 'blocked', blocker: error.message, checks: [] }
    throw error
  })
  const ms = performance.now() - started
  const log = folder.path(FILES.log)
  const steps = existsSync(log) ? readLogFile(log).steps : []
  const generated = steps.slice(partial.initial_steps.length).map(({ description }) => description)
  const repairs = steps.reduce((sum, { attempts }) => sum + Math.max(attempts - 1, 0), 0)
  return { slug, partial, outcome, generated, repairs, ms, dir }
}
