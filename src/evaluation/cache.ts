import { hash } from 'node:crypto'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { readText } from '../lib/files.ts'
import { parseJson } from '../lib/parse-json.ts'
import { writingTo } from '../lib/writing-to.ts'
import type { Answered } from '../model/client.ts'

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
  const writing = writingTo(folder, 'Name another folder with --cache.')
  const fileFor = (request: object) => join(folder, `${hash('sha256', JSON.stringify([baseUrl, request]))}.json`)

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
