import { LineCounter, parseDocument } from 'yaml'
import type { z } from 'zod'
import { messageOf, UsageError } from '../../lib/errors.ts'
import { readText } from '../../lib/files.ts'
import { oneLine } from '../../lib/text.ts'

/** Reads a JSON file, or refuses it by line or by field. */
export function readJson<T>(file: string, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(parseJson(file, readText(file)))
  if (!error) return data
  const mistakes = error.issues.map(({ path, message }) => `${path.join('.') || 'the file'}: ${message}`)
  throw new UsageError([`${file} has a mistake:`, ...mistakes].join('\n  '))
}

function parseJson(file: string, text: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    const message = oneLine(messageOf(error))
    const lineCounter = new LineCounter()
    // Node names no position for some mistakes; the YAML parser, which reads JSON too, does.
    const { errors } = parseDocument(text, { schema: 'json', lineCounter })
    const named = /position (\d+)/.exec(message)?.[1]
    const position = named ? Number(named) : (errors[0]?.pos[0] ?? text.length)
    throw new UsageError(`${file}:${lineCounter.linePos(position).line}: this is not valid JSON (${message}).`)
  }
}
