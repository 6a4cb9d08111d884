import { readFileSync } from 'node:fs'
import { parse } from 'node:path'
import { fileURLToPath } from 'node:url'
import { getBOMEncoding, legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js'
import { messageOf, UsageError } from './errors.ts'

/** UTF-8, or UTF-16 with a byte order mark, with `\n` line ends. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes).replace(/\r\n?/g, '\n')

/** Reads a file that a person named. */
export function readText(path: string): string {
  try {
    const bytes = readFileSync(path)
    // Another encoding would be misread in silence.
    new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes)
    return decodeText(bytes)
  } catch (error) {
    if (error instanceof TypeError) throw new UsageError(`${path} is not UTF-8 text. Save it as UTF-8.`)
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`)
  }
}

/** The path of a file that ships in the package, such as a prompt. */
export const packageFile = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url))

/** A task written as Markdown. Its first heading is the title, or else the file's name is. */
export function readTaskFile(path: string): { title: string; description: string } {
  const text = readText(path)
  if (!text.trim()) throw new UsageError(`${path} is empty. Describe the work in it.`)
  const [heading = '', title = parse(path).name] = /^\s*# +(.*\S)/.exec(text) ?? []
  return { title, description: text.slice(heading.length).trim() }
}
