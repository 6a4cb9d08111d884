import type { AddCommand } from './add-command.ts'

export function addTriageCommands(command: AddCommand): void {
  command('serve', 'run the service', 'serve --host 0.0.0.0', () => import('../commands/serve.ts'))
    .option('--host <address>', 'listen here, whatever the config says')
    .option('--data-dir <folder>', 'keep the data here, whatever the config says')

  command(
    'check <source>',
    'show what would be posted on an issue id or a Markdown file, and write nothing',
    'check DEMO-7',
    () => import('../commands/check.ts'),
  )
    .option('--project <key>', "judge a Markdown file with this project's repository and notes")
    .option('--json', 'print JSON')
}
