// Finds a reply's JSON in a message. A server that does not enforce the schema lets the model wrap it.
import { isDeepStrictEqual } from 'node:util'
import type { z } from 'zod'
import { messageOf } from '../lib/errors.ts'
import { oneLine } from '../lib/text.ts'

/** The ways in which a model's reasoning comes before its reply. A block that is never closed runs to the end. */
const REASONING_BLOCKS = [
  /^(?:\s*<(think|thinking|thought|reasoning)>.*?(?:<\/\1>|$))+/is,
  /^\s*\[THINK\].*?(\[\/THINK\]|$)/s,
  /^\s*<\|channel\|>analysis.*?(<\|channel\|>final|$)/s,
  // Some chat templates write the opening tag themselves. What follows the tag here cannot stand in a JSON string.
  /^((?!<think>).)*?<\/think>(?=\s*(\n|\{\s*"\w+"\s*:))/s,
]

/** A brace and a key, quoted or not. Other braces, as in `{id}`, are prose. */
const OBJECT_START = /\{\s*("|'?\w+'?\s*:)/
const STRING_OR_BRACE = /"(?:[^"\\]|\\.)*"?|[{}]/gs

export interface ParsedReply<Reply> {
  /** Absent when the message is unusable. */
  reply?: Reply
  /** The message's JSON, if it broke the schema. */
  malformed?: unknown
  faults: string[]
}

/** Reasoning may hold drafts of the reply, which do not count. */
export function withoutReasoning(text: string): string {
  const block = REASONING_BLOCKS.find((pattern) => pattern.test(text))
  return (block ? text.replace(block, '') : text).trim()
}

/** The length of the object that opens `text`. One that is never closed takes all of it. */
function objectLength(text: string): number {
  let depth = 0
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACE)) {
    if (token === '{') depth += 1
    if (token === '}') depth -= 1
    if (depth === 0) return index + 1
  }
  return text.length
}

/** The text of each outermost object, whether or not it is valid JSON. */
function objectTextsIn(text: string): string[] {
  const found: string[] = []
  let rest = text
  for (let start = rest.search(OBJECT_START); start >= 0; start = rest.search(OBJECT_START)) {
    const end = start + objectLength(rest.slice(start))
    found.push(rest.slice(start, end))
    rest = rest.slice(end)
  }
  return found
}

/**
 * Checks a message against the prompt's schema. Fences and prose around the object are ignored. A second object,
 * whole or broken, makes the message unusable, since nothing tells which of them the model meant.
 */
export function parseReply<Reply>(content: string, schema: z.ZodType<Reply>): ParsedReply<Reply> {
  const text = withoutReasoning(content)
  if (!text) return { faults: ['It is empty.'] }
  const objects = objectTextsIn(text)
  let values: unknown[]
  try {
    values = (objects.length > 0 ? objects : [text]).map((json) => JSON.parse(json))
  } catch (error) {
    return { faults: [`It is not JSON: ${oneLine(messageOf(error))}`] }
  }
  const [json] = values
  if (values.some((value) => !isDeepStrictEqual(value, json))) {
    return { faults: ['It holds different JSON objects. Send one that has every point of them.'] }
  }
  const { data, error } = schema.safeParse(json)
  if (!error) return { reply: data, faults: [] }
  const faults = error.issues.map(({ path, message }) => `${path.join('.') || 'reply'}: ${message}`)
  return { malformed: json, faults }
}
