import { sourceIds } from '../../triage/index.ts'
import { renderData } from '../as-data.ts'
import type { ContextSource } from './source.ts'

/** The public fields that have a value. Text fields are no context, but part of the issue's own text. */
export const publicFields: ContextSource = async ({ issue }) => {
  const fields = issue.fields.flatMap(({ isPublic, names: [name], values }) =>
    isPublic && name && values.length > 0 ? { name, value: values.map(([plainest]) => plainest).join(', ') } : [],
  )
  const sources = fields.map(({ name, value }) => ({ id: sourceIds.field(name), text: value }))
  return { items: fields.length > 0 ? [{ name: 'fields', text: renderData('fields', { fields }), sources }] : [] }
}
