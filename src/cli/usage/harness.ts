import type { Command } from 'commander'
import type { AddCommand } from './add-command.ts'

const inRepository = (base: Command) => base.option('--dir <repo>', 'the git repository to work in', '.')
const withAgent = (base: Command) => base.option('--agent <name>', 'an agent from the config (default: the only one)')

export function addHarnessCommands(command: AddCommand): void {
  withAgent(
    inRepository(
      command(
        'plan <source>',
        'write TASK.md and PLAN.md from an issue id, a Markdown file or a partial plan',
        'plan DEMO-7 --dir ~/code/shop',
        () => import('../commands/plan.ts'),
      ),
    ),
  )

  withAgent(
    inRepository(
      command(
        'run <source>',
        'carry out a plan, given its slug or any source that `plan` takes',
        'run demo-7 --dir ~/code/shop --step',
        () => import('../commands/run.ts'),
      ),
    ),
  ).option('--step', 'do one task and stop')

  withAgent(
    command(
      'run-all [folder]',
      'run a folder of partial plans (default: the bundled ones) and report on them',
      'run-all --out results',
      () => import('../commands/run-all.ts'),
    ),
  )
    .option('--out <folder>', 'where results.md and the work go', 'results')
    .option('--compare <folder>', 'an earlier results folder, to compare with in results.md')
    .option('--stand-in', 'say in the report that the model or agent was a stand-in')

  withAgent(
    inRepository(
      command(
        'work',
        "take an agent's ready issues from the tracker and run each",
        'work --dir ~/code/shop --once',
        () => import('../commands/work.ts'),
      ),
    ),
  ).option('--once', 'stop when no ready issue is left')
}
