import { existsSync, writeFileSync } from 'node:fs'
import { z } from 'zod'
import type { ModelConfig } from '../config/schema.ts'
import { Fault, messageOf, UsageError } from '../lib/errors.ts'
import { readText } from '../lib/files.ts'
import { parseJson } from '../lib/parse-json.ts'
import { apiFault } from '../model/api-faults.ts'
import { messageIn, parseReply, tokensIn } from '../model/completion.ts'
import { costOf } from '../model/cost.ts'
import type { ChatRequest } from '../model/request.ts'
import { readJsonl, rowId } from './jsonl.ts'

const ENDPOINT = '/v1/chat/completions'

const requestRow = z.object({ url: z.literal(ENDPOINT) })
const replyRow = z.object({
  custom_id: rowId,
  error: z.unknown().optional(),
  response: z.object({ status_code: z.number().default(200), body: z.unknown().optional() }).nullish(),
})
const errorBody = z.object({ error: z.unknown() })

type ReplyRow = z.output<typeof replyRow>

export interface BatchRequest {
  id: string
  body: ChatRequest
}

/** A reply, or why there is none. `usd` is null when the provider did not say. */
type Recorded<Reply> = { usd: number | null } & ({ reply: Reply } | { failure: string })

/** By `custom_id`. */
export type RecordedReplies<Reply> = Map<string, Recorded<Reply>>

/** Rounds count from 1. Each has an id of its own, so that the rounds' output files can be joined. */
export const customIdOf = (caseId: string, round: number): string => (round === 1 ? caseId : `${caseId}:round-${round}`)

/** Whether `customIdOf` could give this id to a later round of another case. */
export const namesRound = (id: string): boolean => /:round-\d+$/.test(id)

/** Writes a Batch input file. It replaces only an earlier one, never cases or replies that were paid for. */
export function writeRequests(file: string, requests: BatchRequest[]): void {
  const firstLine = existsSync(file) && readText(file).trim().split('\n', 1)[0]
  if (firstLine && !requestRow.safeParse(parseJson(firstLine)).success) {
    throw new UsageError(`${file} exists and is not an earlier file of requests. Name another.`)
  }
  const rows = requests.map(({ id, body }) => ({ custom_id: id, method: 'POST', url: ENDPOINT, body }))
  try {
    writeFileSync(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
  } catch (error) {
    throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`)
  }
}

/** Reads a Batch output file. Files may be joined, so that a second try stands in for a failure. */
export function readReplies<Reply>(
  file: string,
  config: ModelConfig,
  schema: z.ZodType<Reply>,
): RecordedReplies<Reply> {
  const replies: RecordedReplies<Reply> = new Map()
  const answeredOn = new Map<string, number>()
  readJsonl(file, replyRow, (row, line) => {
    if (!row.response && !row.error) return 'it has no "response" or "error"; give the output file of the batch'
    const [id, recorded] = [row.custom_id, recordedIn(row, config, schema)]
    if (answeredOn.has(id)) {
      return 'reply' in recorded ? `${JSON.stringify(id)} is already answered on line ${answeredOn.get(id)}` : undefined
    }
    if ('reply' in recorded) answeredOn.set(id, line)
    replies.set(id, recorded)
    return undefined
  })
  return replies
}

function recordedIn<Reply>(
  { error, response }: ReplyRow,
  config: ModelConfig,
  schema: z.ZodType<Reply>,
): Recorded<Reply> {
  if (error || !response) return { usd: 0, failure: `The batch did not run it: ${JSON.stringify(error)}` }
  const { status_code: status, body } = response
  if (status !== 200) return { usd: 0, failure: apiFault(status, errorBody.safeParse(body).data?.error).message }
  const tokens = tokensIn(body)
  const usd = tokens && costOf(tokens, config)
  try {
    const { content, ranOut } = messageIn(body)
    if (ranOut) return { usd, failure: 'The model ran out of output tokens. Raise model.maxOutputTokens.' }
    const { reply, faults } = parseReply(content, schema)
    return reply ? { usd, reply } : { usd, failure: `The reply is unusable (${faults[0]}).` }
  } catch (fault) {
    if (fault instanceof Fault) return { usd, failure: fault.message }
    throw fault
  }
}
