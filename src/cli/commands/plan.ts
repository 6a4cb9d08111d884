import { UsageError } from '../../errors.ts'
import { isOpen } from '../../plan/decisions.ts'
import { type PlanFolder, planFolder } from '../../plan/folder.ts'
import { planFile, type Source, sourceOf } from '../../plan/source.ts'
import { taskLabel } from '../../plan/task-file.ts'
import { openRepository, type Repository } from '../../run/git.ts'
import { describeOutcome } from '../../run/report.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { type AgentOptions, type Wiring, withWiring } from '../runner.ts'

export const run = (given: string, options: AgentOptions & { dir: string }): Promise<ExitCode> =>
  withWiring(options, async (wiring) => {
    const repository = await openRepository(options.dir, process.env)
    const folder = await write(sourceOf(repository.root, given), repository, wiring)
    const { tasks, decisions } = folder.read()
    const open = decisions.filter(isOpen)
    console.log([`Wrote ${folder.active}:`, ...tasks.slice(1).map((task) => `  ${taskLabel(task)}`)].join('\n'))
    console.log(
      open.length
        ? describeOutcome({ end: 'waiting', open }, folder)
        : `Read it, then: issue-triage run ${folder.slug}`,
    )
    return open.length ? EXIT.waiting : EXIT.done
  })

async function write(source: Source, repository: Repository, wiring: Wiring): Promise<PlanFolder> {
  if (source.kind === 'issue') throw new UsageError('TODO')
  const folder = newFolder(repository, source.slug)
  if (source.kind !== 'plan') await planFile(folder, source, wiring.model, repository.files)
  return folder
}

function newFolder({ root }: Repository, slug: string): PlanFolder {
  const folder = planFolder(root, slug)
  if (!folder.isActive() && !folder.isCompleted()) return folder
  const place = folder.isActive() ? folder.active : folder.completed
  throw new UsageError(`${place} exists, and is left as it is. To plan anew, move or delete that folder.`)
}
