import { Command } from 'commander'
import { DEFAULT_CONFIG_FILE } from '../config/default-file.ts'
import { packageFile, readText } from '../lib/files.ts'
import type { AddCommand } from './usage/add-command.ts'
import { addEvalCommand } from './usage/eval.ts'
import { addHarnessCommands } from './usage/harness.ts'
import { addSetupCommands } from './usage/setup.ts'
import { addToolCommands } from './usage/tools.ts'
import { addTriageCommands } from './usage/triage.ts'

export function createProgram(): Command {
  const { description, version } = JSON.parse(readText(packageFile('package.json')))
  const program = new Command('issue-triage')
    .description(description)
    .version(version)
    .exitOverride()
    .addHelpText('after', '\nExample:\n  issue-triage demo')
    .addHelpText('after', '\nExit codes: 0 done or ready, 1 failed, 2 bad usage or config, 3 waiting for a person.')

  const command: AddCommand = (usage, summary, example, load) =>
    program
      .command(usage)
      .description(summary)
      .option('--config <file>', 'the config file', DEFAULT_CONFIG_FILE)
      .addHelpText('after', `\nExample:\n  issue-triage ${example}`)
      .action(async (...args) => {
        process.exitCode = await (await load()).run(...(args as never[]))
      })

  addSetupCommands(command)
  addTriageCommands(command)
  addToolCommands(command)
  addEvalCommand(command)
  addHarnessCommands(command)
  return program
}
