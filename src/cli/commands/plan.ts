import { DEFAULT_CONFIG_FILE } from '../../config/default-file.ts'
import type { Config } from '../../config/schema.ts'
import { openRepository, type Repository } from '../../git/repository.ts'
import { excludedIn } from '../../harness/plan/code.ts'
import { isOpen } from '../../harness/plan/decisions.ts'
import { type PlanFolder, planFolder } from '../../harness/plan/folder.ts'
import type { NamedChecks } from '../../harness/plan/named-checks.ts'
import type { Planner } from '../../harness/plan/planner.ts'
import { planFile, type Source, sourceOf } from '../../harness/plan/source.ts'
import { taskLabel } from '../../harness/plan/task-file.ts'
import { describeOutcome } from '../../harness/run/report.ts'
import { branchOf, hasBranch } from '../../harness/work/branch.ts'
import { UsageError } from '../../lib/errors.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { type AgentOptions, type Wiring, withWiring } from '../runner.ts'

type Options = AgentOptions & { dir: string }

export const run = (given: string, options: Options): Promise<ExitCode> =>
  withWiring(options, async (wiring) => {
    const { config, model, redact } = wiring
    const repository = await openRepository(options.dir, process.env)
    const checks = options.agent ? wiring.runner().agent.checks : checksOfEveryAgent(config)
    const planner = { model, redact, exclude: excludedIn(config), agent: { checks } }
    const folder = await write(sourceOf(repository.root, given), repository, planner, wiring)
    if (!folder) return EXIT.waiting

    const { tasks, decisions } = folder.read()
    const open = decisions.filter(isOpen)
    wiring.say([`Wrote ${folder.active}:`, ...tasks.slice(1).map((task) => `  ${taskLabel(task)}`)].join('\n'))
    if (open.length) console.log(describeOutcome({ end: 'waiting', open }, folder))
    console.log(`Read it, then: ${runCommand(folder.slug, options, config)}`)
    return open.length ? EXIT.waiting : EXIT.done
  })

/** With no agent named, any of them may run the plan, so it may pick only the checks that they all have. */
function checksOfEveryAgent({ agents = {} }: Config): NamedChecks {
  const [first = {}, ...others] = Object.values(agents).map(({ checks }) => checks)
  const shared = Object.entries(first).filter(([name]) => others.every((checks) => Object.hasOwn(checks, name)))
  return Object.fromEntries(shared)
}

const shellWord = (text: string) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`)

/** The command that runs the plan, ready to paste. */
function runCommand(slug: string, options: Options, { agents = {} }: Config): string {
  const names = Object.keys(agents)
  const agent = options.agent ?? (names.length > 1 ? names[0] : undefined)
  const words = ['issue-triage', 'run', slug]
  if (options.dir !== '.') words.push('--dir', options.dir)
  if (agent) words.push('--agent', agent)
  if (options.config !== DEFAULT_CONFIG_FILE) words.push('--config', options.config)
  return words.map(shellWord).join(' ')
}

async function write(source: Source, repository: Repository, planner: Planner, wiring: Wiring) {
  if (source.kind === 'issue') return writeForIssue(source.id, repository, planner, wiring)
  const folder = newFolder(repository, source.slug)
  if (source.kind !== 'plan') await planFile(folder, source, planner)
  return folder
}

async function writeForIssue(id: string, repository: Repository, planner: Planner, wiring: Wiring) {
  // The tracker's libraries take a while to load, and a file needs none of them.
  const [{ openTracker }, { readIssueState }, { planIssue, slugOf }] = await Promise.all([
    import('../worker.ts'),
    import('../../app/issue-state.ts'),
    import('../../harness/work/issue-plan.ts'),
  ])
  const tracker = await openTracker(wiring)
  const state = await readIssueState(tracker, id)
  const { issue } = state.conversation
  const folder = newFolder(repository, slugOf(issue))
  if (await hasBranch(repository, folder.slug)) {
    throw new UsageError(`${issue.key} has a plan already, on the branch ${branchOf(folder.slug)}.`)
  }
  if (!state.ready) wiring.say(`${issue.key} is not ready. ${state.reason}`)
  if (state.status === 'blocked') return undefined
  await planIssue({ ...tracker, ...planner }, state, folder)
  return folder
}

function newFolder({ root }: Repository, slug: string): PlanFolder {
  const folder = planFolder(root, slug)
  if (!folder.isActive() && !folder.isCompleted()) return folder
  throw new UsageError(`${folder.path()} exists, and is left as it is. To plan anew, move or delete that folder.`)
}
