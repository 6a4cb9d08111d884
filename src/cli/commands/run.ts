import { UsageError } from '../../errors.ts'
import { planFolder } from '../../plan/folder.ts'
import { planFile, requireSameSource, sourceOf } from '../../plan/source.ts'
import { openRepository } from '../../run/git.ts'
import { withLock } from '../../run/lock.ts'
import { runPlan } from '../../run/loop.ts'
import { describeOutcome } from '../../run/report.ts'
import { openRun } from '../../run/run.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { type AgentOptions, EXIT_OF, withWiring } from '../runner.ts'

export const run = (given: string, options: AgentOptions & { dir: string; step?: boolean }): Promise<ExitCode> =>
  withWiring(options, async (wiring) => {
    const runner = wiring.runner()
    const repository = await openRepository(options.dir, process.env)
    return withLock(repository, async () => {
      const source = sourceOf(repository.root, given)
      if (source.kind === 'issue') throw new UsageError('TODO')
      const folder = planFolder(repository.root, source.slug)
      if (source.kind !== 'plan') {
        if (folder.isActive() || folder.isCompleted()) requireSameSource(repository.root, folder, source)
        else await planFile(folder, source, runner.model, repository.files)
      }
      if (folder.isCompleted()) {
        console.log(`This plan is finished already: see ${folder.completed}.`)
        return EXIT.done
      }
      const outcome = await runPlan(openRun(runner, repository, folder), {
        mayStart: (done) => !options.step || done === 0,
      })
      console.log(describeOutcome(outcome, folder))
      return EXIT_OF[outcome.end]
    })
  })
