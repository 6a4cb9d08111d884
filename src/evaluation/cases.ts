import { z } from 'zod'
import { language, lowerCased } from '../config/values.ts'
import { readJsonl } from './jsonl.ts'

/** Tools that export tables write an empty cell as null or as an empty string. */
const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional())

export const caseId = z
  .union([z.string().trim(), z.number()], 'write a name or a number')
  .transform(String)
  .refine(Boolean, 'write a name or a number')

const LABEL_HINT = 'write "clear" or "vague"'

const caseSchema = z.object({
  id: caseId,
  title: z.string('write the title as text').trim().min(1, 'write the title as text'),
  description: z
    .string('write the description as text, or "" for none')
    .nullable()
    .transform((text) => (text ?? '').replace(/\r\n?/g, '\n').trim()),
  label: optional(lowerCased(z.enum(['clear', 'vague'], LABEL_HINT))),
  language: optional(language),
  pair: optional(caseId),
  team: optional(z.string("write the project's description as text")),
  feasible: optional(z.union([z.boolean(), z.stringbool()], 'write true or false')),
})

export type Case = z.output<typeof caseSchema>

export function readCases(file: string): Case[] {
  const lines = new Map<string, number>()
  return readJsonl(file, caseSchema, ({ id, label, feasible }, line) => {
    if (lines.has(id)) return `id: ${JSON.stringify(id)} is already on line ${lines.get(id)}`
    lines.set(id, line)
    return label === undefined && feasible === undefined ? `label: ${LABEL_HINT}` : undefined
  })
}
