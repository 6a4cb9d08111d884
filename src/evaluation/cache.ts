import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { messageOf, UsageError } from '../lib/errors.ts'
import { readText } from '../lib/files.ts'
import type { Answered } from '../model/client.ts'
import { parseJson } from './jsonl.ts'

interface Entry<Reply> {
  answered: Answered<Reply>
  usd: number | null
}

const entryOf = <Reply>(reply: z.ZodType<Reply>): z.ZodType<Entry<Reply>> =>
  z.object({
    answered: z.object({ reply, beforeRepair: reply.optional(), firstText: z.string().optional() }),
    usd: z.number().nullable(),
  })

export type Cache = ReturnType<typeof openCache>

/** One file for each request that an API has answered. A file that a killed run left half written is a miss. */
export function openCache(folder: string, baseUrl: string) {
  function writing(write: () => void): void {
    try {
      write()
    } catch (error) {
      throw new UsageError(`Cannot write to ${folder}: ${messageOf(error)}. Name another folder with --cache.`)
    }
  }
  const fileFor = (request: object) =>
    join(
      folder,
      `${createHash('sha256')
        .update(JSON.stringify([baseUrl, request]))
        .digest('hex')}.json`,
    )

  writing(() => mkdirSync(folder, { recursive: true }))
  return {
    get<Reply>(request: object, schema: z.ZodType<Reply>): Entry<Reply> | undefined {
      const file = fileFor(request)
      return existsSync(file) ? entryOf(schema).safeParse(parseJson(readText(file))).data : undefined
    },
    set: (request: object, entry: Entry<unknown>) =>
      writing(() => writeFileSync(fileFor(request), JSON.stringify(entry))),
  }
}
