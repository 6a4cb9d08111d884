import { dirname } from 'node:path'
import { z } from 'zod'
import { resolveRepositoryUrl } from '../config/load.ts'
import { repository } from '../config/repository-schema.ts'
import { language, lowerCased } from '../config/values.ts'
import { namesRound } from './batch.ts'
import { readJsonl, rowId } from './jsonl.ts'

/** Tools that export tables write an empty cell as null or as an empty string. */
const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional())

const LABEL_HINT = 'write "clear" or "vague"'

const OPEN_HINT = 'write a list of { "decision": "…", "chosen": "…" }'

const openDecision = z.object({ decision: z.string(OPEN_HINT), chosen: optional(z.string(OPEN_HINT)) }, OPEN_HINT)
/** A path or URL alone, or a repository's settings as the config has them. */
const caseRepository = z.preprocess((value) => (typeof value === 'object' ? value : { url: value }), repository)

const caseSchema = z.object({
  id: rowId,
  title: z.string('write the title as text').trim().min(1, 'write the title as text'),
  description: z
    .string('write the description as text, or "" for none')
    .nullable()
    .transform((text) => (text ?? '').replace(/\r\n?/g, '\n').trim()),
  label: optional(lowerCased(z.enum(['clear', 'vague'], LABEL_HINT))),
  language: optional(language),
  pair: optional(rowId),
  team: optional(z.string("write the project's description as text")),
  feasible: optional(z.union([z.boolean(), z.stringbool()], 'write true or false')),
  repository: optional(caseRepository),
  commit: optional(z.string("write the commit's hash as text").trim()),
  open: optional(z.array(openDecision, OPEN_HINT)),
  fact: optional(z.string('write what the code shows as text')),
  kind: optional(rowId.transform((kind) => kind.toLowerCase())),
})

export type Case = z.output<typeof caseSchema>

export function readCases(file: string): Case[] {
  const lines = new Map<string, number>()
  const rows = readJsonl(file, caseSchema, ({ id, label, feasible, open }, line) => {
    if (lines.has(id)) return `id: ${JSON.stringify(id)} is already on line ${lines.get(id)}`
    lines.set(id, line)
    if (namesRound(id)) return 'id: an ending such as ":round-2" is kept for the request after a look'
    return label === undefined && feasible === undefined && open === undefined ? `label: ${LABEL_HINT}` : undefined
  })
  return rows.map((row) => ({ ...row, label: labelOf(row), repository: repositoryOf(row, dirname(file)) }))
}

const labelOf = ({ label, open }: Case): Case['label'] => label ?? (open && (open.length > 0 ? 'vague' : 'clear'))

const repositoryOf = ({ repository }: Case, folder: string): Case['repository'] =>
  repository && { ...repository, url: resolveRepositoryUrl(repository.url, folder) }
