import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { maskSecrets } from '../../lib/secret-scan.ts'
import { bodyOf } from '../../triage/index.ts'
import { shorten } from '../plan/text.ts'
import { statOf } from './forbidden-text.ts'
import { cleanCheckoutOf } from './issue-worktree.ts'
import { type IssueJob, issueOf } from './job.ts'

const MOST_CHARACTERS = 1500
const SHORTEST_CODE_LINE = 40
const LARGEST_FILE_BYTES = 1_000_000
const PATH = /[\w@./-]+\.\w+/g

/**
 * Readies an agent's, a model's or a check's words for the issue, whose readers may have no right to the code. It blanks
 * secrets, and the longer lines of the `changed` files and of those that the text names, as a stack trace does.
 */
export async function publicText(job: IssueJob, text: string, changed: string[] = []): Promise<string> {
  const { root, packageDir } = job.run.repository
  let result = await maskSecrets(job.run.redact(text))
  for (const folder of [cleanCheckoutOf(root), root]) {
    result = result.replaceAll(`file://${folder}/`, '').replaceAll(`${folder}/`, '')
  }
  const named = (result.match(PATH) ?? []).flatMap((path) => [path, join(packageDir, path)])
  const issueText = bodyOf(issueOf(job))
  for (const path of new Set([...changed, ...named])) {
    for (const line of longLinesOf(join(root, path))) {
      if (result.includes(line) && !issueText.includes(line)) result = result.replaceAll(line, '[code]')
    }
  }
  return shorten(result, MOST_CHARACTERS)
}

function longLinesOf(file: string): string[] {
  const stat = statOf(file)
  if (!stat?.isFile() || stat.size > LARGEST_FILE_BYTES) return []
  const lines = readFileSync(file, 'utf8').split('\n')
  return lines.map((line) => line.trim()).filter(({ length }) => length >= SHORTEST_CODE_LINE)
}
