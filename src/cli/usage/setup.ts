import type { AddCommand } from './add-command.ts'

export function addSetupCommands(command: AddCommand): void {
  command(
    'demo',
    'play a whole conversation in a sandbox; the model is scripted unless OPENAI_API_KEY is set',
    'demo --keep',
    () => import('../commands/demo.ts'),
  ).option('--keep', 'leave the service running, with its dashboard')

  command(
    'init',
    'write a config from a live YouTrack',
    'init --url https://tracker.example.com --projects DEMO',
    () => import('../commands/init.ts'),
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
    () => import('../commands/doctor.ts'),
  ).option('--data-dir <folder>', 'test this folder, whatever the config says')

  command(
    'pack-app',
    'pack the YouTrack app that sends the webhooks',
    'pack-app --out issue-triage.zip',
    () => import('../commands/pack-app.ts'),
  ).option('--out <file>', 'the zip to write', 'issue-triage.zip')
}
