import { existsSync, writeFileSync } from 'node:fs'
import { z } from 'zod'
import type { ModelConfig } from '../config/schema.ts'
import { Reply } from '../judge/index.ts'
import { Fault, messageOf, UsageError } from '../lib/errors.ts'
import { readText } from '../lib/files.ts'
import { apiFault } from '../model/api-faults.ts'
import { messageIn, parseReply, tokensIn } from '../model/completion.ts'
import { costOf } from '../model/cost.ts'
import type { ChatRequest } from '../model/request.ts'
import { caseId } from './cases.ts'
import { parseJson, readJsonl } from './jsonl.ts'
import type { Outcome } from './outcome.ts'

const ENDPOINT = '/v1/chat/completions'

const requestRow = z.object({ url: z.literal(ENDPOINT) })
const replyRow = z.object({
  custom_id: caseId,
  error: z.unknown().optional(),
  response: z.object({ status_code: z.number().default(200), body: z.unknown().optional() }).nullish(),
})
const errorBody = z.object({ error: z.unknown() })

type ReplyRow = z.output<typeof replyRow>

/** Writes a Batch input file. It replaces only an earlier one, never cases or replies that were paid for. */
export function writeRequests(file: string, requests: { id: string; body: ChatRequest }[]): void {
  const firstLine = existsSync(file) && readText(file).trim().split('\n', 1)[0]
  if (firstLine && !requestRow.safeParse(parseJson(firstLine)).success) {
    throw new UsageError(`${file} exists and is not an earlier file of requests. Name another with --requests.`)
  }
  const rows = requests.map(({ id, body }) => ({ custom_id: id, method: 'POST', url: ENDPOINT, body }))
  try {
    writeFileSync(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
  } catch (error) {
    throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`)
  }
}

/** Reads a Batch output file, by `custom_id`. Files may be joined, so that a second try stands in for a failure. */
export function readReplies(file: string, config: ModelConfig): Map<string, Outcome> {
  const outcomes = new Map<string, Outcome>()
  const answeredOn = new Map<string, number>()
  readJsonl(file, replyRow, (row, line) => {
    if (!row.response && !row.error) return 'it has no "response" or "error"; give the output file of the batch'
    const [id, outcome] = [row.custom_id, outcomeOf(row, config)]
    if (answeredOn.has(id)) {
      return 'verdict' in outcome
        ? `${JSON.stringify(id)} is already answered on line ${answeredOn.get(id)}`
        : undefined
    }
    if ('verdict' in outcome) answeredOn.set(id, line)
    outcomes.set(id, outcome)
    return undefined
  })
  return outcomes
}

function outcomeOf({ error, response }: ReplyRow, config: ModelConfig): Outcome {
  if (error || !response) return { usd: 0, failure: `The batch did not run it: ${JSON.stringify(error)}` }
  const { status_code: status, body } = response
  if (status !== 200) return { usd: 0, failure: apiFault(status, errorBody.safeParse(body).data?.error).message }
  const tokens = tokensIn(body)
  const usd = tokens && costOf(tokens, config)
  try {
    const { content, ranOut } = messageIn(body)
    if (ranOut) return { usd, failure: 'The model ran out of output tokens. Raise model.maxOutputTokens.' }
    const { reply, faults } = parseReply(content, Reply)
    return reply ? { usd, verdict: reply } : { usd, failure: `The reply is unusable (${faults[0]}).` }
  } catch (fault) {
    if (fault instanceof Fault) return { usd, failure: fault.message }
    throw fault
  }
}
