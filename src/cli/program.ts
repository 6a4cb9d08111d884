import { Command } from 'commander'
import { DEFAULT_CONFIG_FILE } from '../config/default-file.ts'
import { packageFile, readText } from '../files.ts'
import type { ExitCode } from './exit-codes.ts'

/** Each file in `commands/` exports `run(...arguments, options)`, and loads only when called, to keep `--help` fast. */
type Loader = () => Promise<{ run: (...args: never[]) => Promise<ExitCode> }>

export function createProgram(): Command {
  const { description, version } = JSON.parse(readText(packageFile('package.json')))
  const program = new Command('issue-triage')
    .description(description)
    .version(version)
    .exitOverride()
    .addHelpText('after', '\nExample:\n  issue-triage demo')
    .addHelpText('after', '\nExit codes: 0 done or ready, 1 failed, 2 bad usage or config, 3 waiting for a person.')

  const command = (usage: string, summary: string, example: string, load: Loader) =>
    program
      .command(usage)
      .description(summary)
      .option('--config <file>', 'the config file', DEFAULT_CONFIG_FILE)
      .addHelpText('after', `\nExample:\n  issue-triage ${example}`)
      .action(async (...args) => {
        process.exitCode = await (await load()).run(...(args as never[]))
      })
  const inRepository = (base: Command) => base.option('--dir <repo>', 'the git repository to work in', '.')
  const withAgent = (base: Command) => base.option('--agent <name>', 'an agent from the config (default: the only one)')

  command(
    'demo',
    'play a whole conversation in a sandbox; the model is scripted unless OPENAI_API_KEY is set',
    'demo --keep',
    () => import('./commands/demo.ts'),
  ).option('--keep', 'leave the service running, with its dashboard')

  command(
    'init',
    'write a config from a live YouTrack',
    'init --url https://tracker.example.com --projects DEMO',
    () => import('./commands/init.ts'),
  )
    .option('--url <address>', "YouTrack's address")
    .option('--projects <keys>', 'the projects to triage, with commas between')
    .option('--language <code>', "the team's main language")
    .option('--provider <name>', 'openai, deepseek, ollama, openrouter or compatible')
    .option('--model <name>', "the model's name")
    .option('--base-url <address>', "the model API's address")
    .option('--max-input-tokens <count>', 'the most that one request may hold')
    .option('--yes', 'ask nothing, and take the defaults')

  command(
    'doctor',
    'test each connection and permission, changing nothing in YouTrack',
    'doctor',
    () => import('./commands/doctor.ts'),
  ).option('--data-dir <folder>', 'test this folder, whatever the config says')

  command(
    'pack-app',
    'pack the YouTrack app that sends the webhooks',
    'pack-app --out issue-triage.zip',
    () => import('./commands/pack-app.ts'),
  ).option('--out <file>', 'the zip to write', 'issue-triage.zip')

  command('serve', 'run the service', 'serve --host 0.0.0.0', () => import('./commands/serve.ts'))
    .option('--host <address>', 'listen here, whatever the config says')
    .option('--data-dir <folder>', 'keep the data here, whatever the config says')

  command(
    'check <source>',
    'show what would be posted on an issue id or a Markdown file, and write nothing',
    'check DEMO-7',
    () => import('./commands/check.ts'),
  ).option('--json', 'print JSON')

  command(
    'eval [cases]',
    'score the check on a JSONL file of labelled cases (default: the bundled ones)',
    'eval --requests requests.jsonl',
    () => import('./commands/eval.ts'),
  )
    .option('--requests <file>', "write the requests in OpenAI's Batch format, and call nothing")
    .option('--replies <file>', 'score the replies in a Batch output file')
    .option('--cache <folder>', 'where live replies are kept for a rerun (default: eval-cache in dataDir)')
    .option('--json', 'print JSON')

  withAgent(
    inRepository(
      command(
        'plan <source>',
        'write TASK.md and PLAN.md from an issue id, a Markdown file or a partial plan',
        'plan DEMO-7 --dir ~/code/shop',
        () => import('./commands/plan.ts'),
      ),
    ),
  )

  withAgent(
    inRepository(
      command(
        'run <source>',
        'carry out a plan, given its slug or any source that `plan` takes',
        'run demo-7 --dir ~/code/shop --step',
        () => import('./commands/run.ts'),
      ),
    ),
  ).option('--step', 'do one task and stop')

  withAgent(
    command(
      'run-all [folder]',
      'run a folder of partial plans (default: the bundled ones) and report on them',
      'run-all --out results',
      () => import('./commands/run-all.ts'),
    ),
  )
    .option('--out <folder>', 'where results.md and the work go', 'results')
    .option('--stand-in', 'say in the report that the model or agent was a stand-in')

  inRepository(
    command(
      'work',
      "take an agent's ready issues from the tracker and run each",
      'work --agent coder --dir ~/code/shop --once',
      () => import('./commands/work.ts'),
    ),
  )
    .requiredOption('--agent <name>', 'a name under `agents` in the config')
    .option('--once', 'stop when no ready issue is left')

  return program
}
