import type { AddCommand } from './add-command.ts'

export function addEvalCommand(command: AddCommand): void {
  command(
    'eval [cases]',
    'score the check on a JSONL file of labelled cases (default: the bundled ones)',
    'eval --requests requests.jsonl',
    () => import('../commands/eval.ts'),
  )
    .option('--requests <file>', "write the requests in OpenAI's Batch format, and call nothing")
    .option('--replies <file>', 'score a Batch output file; with --requests, also write the requests after each look')
    .option(
      '--grader-requests <file>',
      'write Batch requests that ask which points cover the "open" or "fact" of a row',
    )
    .option('--grader-replies <file>', "score the grader's Batch output file too")
    .option('--cache <folder>', 'where live replies are kept for a rerun (default: eval-cache in dataDir)')
    .option('--json', 'print JSON')
}
