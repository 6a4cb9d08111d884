import type { Codebase, CodeQuery, Excerpt } from '../../code/index.ts'
import { bodyOf, type Conversation } from '../../triage/index.ts'

/** One `look` is a handful of files or searches. Each is short, so that the list cannot carry code. */
const MOST_ITEMS = 8
const MOST_ITEM_CHARACTERS = 300
/** How many earlier looks a later call starts with. */
const MOST_LOOKS_KEPT = 3

/** One `look`, and what it found. */
export interface Look {
  items: string[]
  excerpts: Excerpt[]
  notFound: string[]
}

/** What the model is shown of the code. */
export interface ShownCode {
  codebase: Codebase
  query: CodeQuery
  map: string
  excerpts: Excerpt[]
  looks: Look[]
}

export function codeQueryOf({ issue, remarks }: Conversation): CodeQuery {
  const body = bodyOf(issue).slice(issue.summary.length).trim()
  return { title: issue.summary, text: [body, ...remarks.map(({ text }) => text)].join('\n\n') }
}

export const allExcerpts = (code: ShownCode | null): Excerpt[] =>
  code ? [...code.excerpts, ...code.looks.flatMap(({ excerpts }) => excerpts)] : []

export async function withLook(code: ShownCode, asked: string[]): Promise<ShownCode> {
  const items = asked.slice(0, MOST_ITEMS).map((item) => item.slice(0, MOST_ITEM_CHARACTERS).toWellFormed())
  const found = await code.codebase.look(items, allExcerpts(code), code.query)
  return { ...code, looks: [...code.looks, { items, ...found }] }
}

/** The map, the passages that best match the issue, and what earlier calls about it looked at. */
export async function firstExcerpts(conversation: Conversation, codebase: Codebase): Promise<ShownCode> {
  const query = codeQueryOf(conversation)
  let code: ShownCode = { codebase, query, ...(await codebase.overview(query)), looks: [] }
  for (const items of conversation.judgement?.code?.looks.slice(-MOST_LOOKS_KEPT) ?? [])
    code = await withLook(code, items)
  return code
}
