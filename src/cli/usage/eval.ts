import type { AddCommand } from './add-command.ts'

export function addEvalCommand(command: AddCommand): void {
  command(
    'eval [cases]',
    'score the check on a JSONL file of labelled cases (default: the bundled ones)',
    'eval --requests requests.jsonl',
    () => import('../commands/eval.ts'),
  )
    .option('--requests <file>', "write the requests in OpenAI's Batch format, and call nothing")
    .option('--replies <file>', 'score the replies in a Batch output file')
    .option('--cache <folder>', 'where live replies are kept for a rerun (default: eval-cache in dataDir)')
    .option('--json', 'print JSON')
}
