import { PROVIDERS } from '../../config/known-models.ts'
import type { AddCommand } from './add-command.ts'

export function addSetupCommands(command: AddCommand): void {
  command(
    'demo',
    'play a whole conversation in a sandbox; the model is scripted unless you have a config and OPENAI_API_KEY',
    'demo --keep',
    () => import('../commands/demo.ts'),
  ).option('--keep', 'leave the service running, with its dashboard')

  command(
    'init',
    'write a config from a live YouTrack',
    'init --url https://tracker.example.com --projects DEMO --repository ../shop',
    () => import('../commands/init.ts'),
  )
    .option('--url <address>', "YouTrack's address")
    .option('--projects <keys>', 'the projects to triage, with commas between')
    .option(
      '--repository <url>',
      "a git URL or path of the projects' code, or KEY=url for one project; may be repeated",
      (url, earlier: string[] = []) => [...earlier, url],
    )
    .option('--language <code>', "the team's main language")
    .option('--provider <name>', PROVIDERS.join(', '))
    .option('--model <name>', "the model's name")
    .option('--base-url <address>', "the model API's address")
    .option('--max-input-tokens <count>', 'the most that one request may hold')
    .option('--input-price <usd>', 'USD per million input tokens, for a model whose price is not known')
    .option('--output-price <usd>', 'USD per million output tokens')
    .option('--yes', 'ask nothing, and take the defaults')

  command(
    'doctor',
    'test each connection and permission, changing nothing in YouTrack',
    'doctor',
    () => import('../commands/doctor.ts'),
  ).option('--data-dir <folder>', 'test this folder, whatever the config says')

  command(
    'pack-app',
    'pack the YouTrack app that sends the webhooks',
    'pack-app --out issue-triage.zip',
    () => import('../commands/pack-app.ts'),
  ).option('--out <file>', 'the zip to write', 'issue-triage.zip')
}
