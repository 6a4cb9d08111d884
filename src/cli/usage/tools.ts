import { InvalidArgumentError } from 'commander'
import type { AddCommand } from './add-command.ts'

const DEFAULT_LIMIT = 200

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text.trim())) throw new InvalidArgumentError('Give a whole number from 1 up.')
  return Number(text)
}

function amount(text: string): number {
  if (!/^(\d+|\d*\.\d+)$/.test(text.trim())) throw new InvalidArgumentError('Give US dollars as a number, such as 0.5.')
  return Number(text)
}

export function addToolCommands(command: AddCommand): void {
  command(
    'scan',
    'judge the issues that a YouTrack search finds, and write nothing to the tracker',
    "scan --query 'project: DEMO #Unresolved' --html backlog.html",
    () => import('../commands/scan.ts'),
  )
    .requiredOption('--query <search>', 'a YouTrack search')
    .option('--limit <count>', 'judge at most this many issues', count, DEFAULT_LIMIT)
    .option('--max-usd <dollars>', 'spend at most this much (default: budget.dailyUsd)', amount)
    .option('--fresh', 'ask the model again, even about issues that have not changed')
    .option('--html <file>', 'write a report that opens in a browser')
    .option('--json', 'print JSON')

  command(
    'mcp',
    'serve ready issues to a coding agent, over MCP on standard input and output',
    'mcp --config /etc/issue-triage.yaml',
    () => import('../commands/mcp.ts'),
  )
}
