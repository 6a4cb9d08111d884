import { hash } from 'node:crypto'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { mapStrings } from '../lib/map-strings.ts'
import { writingTo } from '../lib/writing-to.ts'
import type { Answered, Model } from '../model/client.ts'
import type { Prompt } from '../model/prompt.ts'

/** The model's answers about one issue, each under the hash of its whole request. */
const Answers = z.record(z.string(), z.unknown())
type Answers = z.output<typeof Answers>

interface CacheOptions {
  folder: string
  model: Pick<Model, 'provider' | 'request'>
  redact: (text: string) => string
  /** Whether to pass over what is stored. */
  fresh: boolean
}

export type Cache = ReturnType<typeof openCache>

/**
 * One file for each issue, which its next judgement replaces. An answer is used again only for the very same request,
 * so a change to the issue, its neighbours, the code shown, the config or the prompt is noticed.
 */
export function openCache({ folder, model, redact, fresh }: CacheOptions) {
  const fileOf = (issueId: string) => join(folder, `${hash('sha256', issueId)}.json`)

  const writing = writingTo(folder, 'Set dataDir to a folder that you can write.')

  function read(issueId: string): Answers {
    try {
      return fresh ? {} : Answers.parse(JSON.parse(readFileSync(fileOf(issueId), 'utf8')))
    } catch {
      // The issue is new, or a run that was killed left its file half written.
      return {}
    }
  }

  function forIssue(issueId: string) {
    const stored = read(issueId)
    const used: Answers = {}
    return {
      async answer<Reply>(prompt: Prompt<Reply>, ask: () => Promise<Answered<Reply>>): Promise<Answered<Reply>> {
        const key = hash('sha256', JSON.stringify([model.provider.baseUrl, model.request(prompt)]))
        const answered = answerSchema(prompt).safeParse(stored[key]).data ?? (await ask())
        // The judge repeats a request when it rejects the answer, and must not get the same one back.
        delete stored[key]
        used[key] = answered
        return answered
      },
      /** Call it once the answers have led to a verdict, so that an unusable one is never kept. */
      save: () => writing(() => writeFileSync(fileOf(issueId), JSON.stringify(mapStrings(used, redact)))),
    }
  }

  writing(() => mkdirSync(folder, { recursive: true, mode: 0o700 }))
  return { forIssue, forget: (issueId: string) => writing(() => rmSync(fileOf(issueId), { force: true })) }
}

const answerSchema = <Reply>({ schema }: Prompt<Reply>) =>
  z.object({
    reply: schema,
    beforeRepair: schema.optional(),
    malformed: z.unknown().optional(),
    firstText: z.string().optional(),
  })
