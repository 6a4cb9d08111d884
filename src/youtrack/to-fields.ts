import type { z } from 'zod'
import type { Account, Field } from '../triage/index.ts'
import { type FieldJson, FieldValueJson, UserJson } from './schemas.ts'

type RawField = z.output<typeof FieldJson>

const isPublic = (field: RawField) => field.projectCustomField?.isPublic === true
const isText = ({ $type }: RawField) => $type === 'TextIssueCustomField'
const valuesOf = (field: RawField | undefined): unknown[] => [field?.value ?? []].flat()
const namesOf = (field: RawField) =>
  [field.name, field.projectCustomField?.field?.localizedName].flatMap((name) => name || [])

const fieldNamed = (fields: RawField[], wanted: string) =>
  fields.find((field) => namesOf(field).some((name) => name.toLowerCase() === wanted.toLowerCase()))

/** Each way to write the value, the plainest first. */
function spellingsOf(value: unknown, field: RawField): string[] {
  const isDate = field.projectCustomField?.field?.fieldType?.id.startsWith('date')
  if (typeof value === 'number' && isDate) return [new Date(value).toISOString().slice(0, 10)]
  if (typeof value !== 'object') return [String(value)]
  const { login, name, localizedName, presentation } = FieldValueJson.safeParse(value).data ?? {}
  return [login, name, localizedName, presentation].flatMap((spelling) => spelling || [])
}

export const toFields = (fields: RawField[]): Field[] =>
  fields
    .filter((field) => !isText(field))
    .map((field) => ({
      names: namesOf(field),
      values: valuesOf(field).map((value) => spellingsOf(value, field)),
      isPublic: isPublic(field),
    }))

export const toTextFields = (fields: RawField[]): { name: string; text: string }[] =>
  fields
    .filter((field) => isText(field) && isPublic(field))
    .map(({ name, value }) => ({ name, text: FieldValueJson.safeParse(value).data?.text ?? '' }))

/** A field's value may be one user, several, or something else altogether. */
export const usersIn = (fields: RawField[], name: string): Account[] =>
  valuesOf(fieldNamed(fields, name)).flatMap((value) => UserJson.safeParse(value).data ?? [])

export const priorityRankIn = (fields: RawField[]): number | null =>
  FieldValueJson.safeParse(valuesOf(fieldNamed(fields, 'Priority'))[0]).data?.ordinal ?? null
