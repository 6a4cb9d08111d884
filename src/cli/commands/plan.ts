import { openRepository, type Repository } from '../../git/repository.ts'
import { isOpen } from '../../harness/plan/decisions.ts'
import { type PlanFolder, planFolder } from '../../harness/plan/folder.ts'
import { planFile, type Source, sourceOf } from '../../harness/plan/source.ts'
import { taskLabel } from '../../harness/plan/task-file.ts'
import { describeOutcome } from '../../harness/run/report.ts'
import { branchOf, hasBranch } from '../../harness/work/branch.ts'
import { UsageError } from '../../lib/errors.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { type AgentOptions, type Wiring, withWiring } from '../runner.ts'

export const run = (given: string, options: AgentOptions & { dir: string }): Promise<ExitCode> =>
  withWiring(options, async (wiring) => {
    const repository = await openRepository(options.dir, process.env)
    const folder = await write(sourceOf(repository.root, given), repository, wiring)
    if (!folder) return EXIT.waiting
    const { tasks, decisions } = folder.read()
    const open = decisions.filter(isOpen)
    wiring.say([`Wrote ${folder.active}:`, ...tasks.slice(1).map((task) => `  ${taskLabel(task)}`)].join('\n'))
    console.log(
      open.length
        ? describeOutcome({ end: 'waiting', open }, folder)
        : `Read it, then: issue-triage run ${folder.slug}${options.dir === '.' ? '' : ` --dir ${options.dir}`}`,
    )
    return open.length ? EXIT.waiting : EXIT.done
  })

async function write(source: Source, repository: Repository, wiring: Wiring): Promise<PlanFolder | undefined> {
  if (source.kind === 'issue') return writeForIssue(source.id, repository, wiring)
  const folder = newFolder(repository, source.slug)
  if (source.kind !== 'plan') await planFile(folder, source, wiring, repository.files)
  return folder
}

async function writeForIssue(id: string, repository: Repository, wiring: Wiring): Promise<PlanFolder | undefined> {
  // The tracker's libraries take a while to load, and a file needs none of them.
  const [{ openTracker }, { readIssueState }, { planIssue, slugOf }] = await Promise.all([
    import('../worker.ts'),
    import('../../app/issue-state.ts'),
    import('../../harness/work/issue-plan.ts'),
  ])
  const tracker = await openTracker(wiring)
  const look = await readIssueState(tracker, id)
  const { issue } = look.conversation
  const folder = newFolder(repository, slugOf(issue))
  if (await hasBranch(repository, folder.slug)) {
    throw new UsageError(`${issue.key} has a plan already, on the branch ${branchOf(folder.slug)}.`)
  }
  if (!look.ready) wiring.say(`${issue.key} is not ready. ${look.reason}`)
  if (look.status === 'blocked') return undefined
  await planIssue({ ...tracker, model: wiring.model, repository }, look, folder)
  return folder
}

function newFolder({ root }: Repository, slug: string): PlanFolder {
  const folder = planFolder(root, slug)
  if (!folder.isActive() && !folder.isCompleted()) return folder
  throw new UsageError(`${folder.path()} exists, and is left as it is. To plan anew, move or delete that folder.`)
}
