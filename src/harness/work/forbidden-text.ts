import { lstatSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { textAt } from '../../git/diff.ts'
import { findSecrets } from '../../lib/secret-scan.ts'
import type { Conversation } from '../../triage/index.ts'
import { type IssueJob, issueOf } from './job.ts'

/** Shorter runs of words turn up by chance. A title is short, and says much. */
const QUOTED_WORDS = { inText: 8, inSentence: 5, inTitle: 3 }

/** What keeps a changed file from being committed, if anything does. What it held before the agent came does not. */
export async function forbiddenIn(job: IssueJob, path: string): Promise<string | undefined> {
  const { repository, redact } = job.run
  if (redact(path) !== path) return 'its name holds a secret'
  const text = contentOf(join(repository.root, path))
  if (text === undefined) return undefined
  let earlier: Promise<string | undefined> | undefined
  async function before(): Promise<string> {
    earlier ??= textAt(repository, 'HEAD', path)
    return (await earlier) ?? ''
  }

  const lines = text.split(/\r?\n/)
  if (redact(text) !== text) {
    const old = new Set((await before()).split(/\r?\n/))
    const added = lines.filter((line) => !old.has(line)).join('\n')
    if (redact(added) !== added) return "a secret from the runner's environment"
  }
  for (const { kind, line } of await findSecrets(text)) {
    // All private keys start with the same line, so the next one is compared too.
    const found = lines.slice(line - 1, lines[line - 1]?.includes('-----BEGIN') ? line + 1 : line)
    const old = await before()
    if (!found.every((each) => old.includes(each))) return `a secret (${kind}) on line ${line}`
  }
  if (!issueOf(job).restricted) return undefined
  const words = wordsOf(`${path} ${text}`)
  for (const passage of passagesOf(job.state.conversation)) {
    if (words.includes(passage) && !wordsOf(await before()).includes(passage))
      return `words of the restricted issue ("${passage.trim()}")`
  }
  return undefined
}

/** A link is committed as its target's name. A deleted file and a submodule have no content. */
function contentOf(file: string): string | undefined {
  const stat = statOf(file)
  if (stat?.isSymbolicLink()) return readlinkSync(file)
  return stat?.isFile() ? legacyHookDecode(readFileSync(file)) : undefined
}

/** It throws when a folder on the way has become a file. */
export function statOf(file: string) {
  try {
    return lstatSync(file)
  } catch {
    return undefined
  }
}

const wordList = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
const spaced = (words: string[]) => ` ${words.join(' ')} `
const wordsOf = (text: string) => spaced(wordList(text))

/** The runs of words that show that a text quotes the issue. */
function passagesOf({ issue, remarks }: Conversation): string[] {
  const texts = [issue.description, ...remarks.map(({ text }) => text)]
  const sentences = texts.flatMap((text) => text.split(/[.!?]\s|\n/)).map(wordList)
  const runs = texts.map(wordList).flatMap((words) => words.map((_, at) => words.slice(at, at + QUOTED_WORDS.inText)))
  return [
    ...[wordList(issue.summary)].filter(({ length }) => length >= QUOTED_WORDS.inTitle),
    ...sentences.filter(({ length }) => length >= QUOTED_WORDS.inSentence),
    ...runs.filter(({ length }) => length === QUOTED_WORDS.inText),
  ].map(spaced)
}
