import { openRepository, type Repository } from '../../git/repository.ts'
import { planFolder } from '../../harness/plan/folder.ts'
import { planFile, requireSameSource, type Source, sourceOf } from '../../harness/plan/source.ts'
import { arePlansHidden, restorePlans } from '../../harness/run/checks-in-tree.ts'
import { withLock } from '../../harness/run/lock.ts'
import { runPlan } from '../../harness/run/loop.ts'
import { describeOutcome } from '../../harness/run/report.ts'
import { openRun, type Runner } from '../../harness/run/run.ts'
import { recoverPlan } from '../../harness/run/task.ts'
import { hasBranch } from '../../harness/work/branch.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { type AgentOptions, EXIT_OF, type Wiring, withWiring } from '../runner.ts'

export const run = (given: string, options: AgentOptions & { dir: string; step?: boolean }): Promise<ExitCode> =>
  withWiring(options, async (wiring) => {
    const runner = wiring.runner()
    const repository = await openRepository(options.dir, process.env)
    if (arePlansHidden(repository)) await withLock(repository, async () => restorePlans(repository))
    const source = sourceOf(repository.root, given)
    // A plan that has a branch of its own was claimed, and its issue must hear how it ends.
    const isClaimed = source.kind === 'plan' && (await hasBranch(repository, source.slug))
    if (source.kind === 'issue' || isClaimed) return runIssue(given, repository, wiring, options.step)
    return withLock(repository, () => runHere(source, repository, runner, options.step))
  })

async function runIssue(id: string, repository: Repository, wiring: Wiring, step = false): Promise<ExitCode> {
  // The tracker's libraries take a while to load, and a file needs none of them.
  const [{ openWorker }, { workIssue }] = await Promise.all([
    import('../worker.ts'),
    import('../../harness/work/work-issue.ts'),
  ])
  const { end, report } = await workIssue(await openWorker(wiring, repository), id, { step })
  wiring.say(report)
  return EXIT_OF[end]
}

async function runHere(
  source: Exclude<Source, { kind: 'issue' }>,
  repository: Repository,
  runner: Runner,
  step = false,
) {
  const folder = planFolder(repository.root, source.slug)
  const opened = openRun(runner, repository, folder)
  // An executor may have moved the folder just before a kill.
  recoverPlan(opened)
  if (source.kind !== 'plan') {
    if (folder.isActive() || folder.isCompleted()) requireSameSource(folder, source, opened.redact)
    else await planFile(folder, source, opened)
  }
  if (folder.isCompleted()) {
    console.log(`This plan is finished already: see ${folder.completed}.`)
    return EXIT.done
  }
  const outcome = await runPlan(opened, { step })
  console.log(describeOutcome(outcome, folder))
  return EXIT_OF[outcome.end]
}
