import { lstatSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { textAt } from '../../git/diff.ts'
import { findSecrets } from '../../lib/secret-scan.ts'
import type { IssueJob } from './job.ts'
import { openTextOf } from './plan-sources.ts'

/** Shorter runs of words turn up by chance. A title is short, and says much. */
const QUOTED_WORDS = { inText: 8, inSentence: 5, inTitle: 3 }

/** What keeps a changed file from being committed, if anything does. What it held in the commit `since` does not. */
export async function forbiddenIn(job: IssueJob, path: string, since = 'HEAD'): Promise<string | undefined> {
  const { repository, redact } = job.run
  if (redact(path) !== path) return 'its name holds a secret'
  const text = contentOf(join(repository.root, path))
  if (text === undefined) return undefined
  let earlier: Promise<string | undefined> | undefined
  async function before(): Promise<string> {
    earlier ??= textAt(repository, since, path)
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
  const { ofIssue, ofComments } = restrictedPassages(job)
  if (ofIssue.length + ofComments.length === 0) return undefined
  const words = wordsOf(`${path} ${text}`)
  for (const passage of [...ofComments, ...ofIssue]) {
    if (!words.includes(passage) || wordsOf(await before()).includes(passage)) continue
    if (!ofComments.includes(passage)) return `words of the restricted issue ("${passage.trim()}")`
    // The agent may not be shown these words again.
    const line = lines.findIndex((_, at) => wordsOf(lines.slice(at, at + 2).join(' ')).includes(passage)) + 1
    return `words of a restricted comment${line ? `, near line ${line}` : ''}`
  }
  return undefined
}

/** A comment that was restricted from the start was never shown, so the work can share words with it only by chance. */
function restrictedPassages({ state: { conversation }, progress }: IssueJob) {
  const { issue, remarks } = conversation
  const shown = issue.restrictedComments.filter(({ id }) => progress.restricted?.sources.includes(id))
  const open = shown.length ? wordsOf(openTextOf(conversation)) : ''
  const title = [wordList(issue.summary)].filter(({ length }) => length >= QUOTED_WORDS.inTitle).map(spaced)
  return {
    ofIssue: issue.restricted ? [...title, ...passagesOf([issue.description, ...remarks.map(({ text }) => text)])] : [],
    ofComments: passagesOf(shown.map(({ text }) => text)).filter((passage) => !open.includes(passage)),
  }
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

/** The runs of words that show that a file quotes one of the texts. */
function passagesOf(texts: string[]): string[] {
  const sentences = texts.flatMap((text) => text.split(/[.!?]\s|\n/)).map(wordList)
  const runs = texts.map(wordList).flatMap((words) => words.map((_, at) => words.slice(at, at + QUOTED_WORDS.inText)))
  return [
    ...sentences.filter(({ length }) => length >= QUOTED_WORDS.inSentence),
    ...runs.filter(({ length }) => length === QUOTED_WORDS.inText),
  ].map(spaced)
}
