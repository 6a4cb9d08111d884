import { renderData } from '../as-data.ts'
import type { ContextSource } from './source.ts'

/** The public fields that have a value. Text fields are no context, but part of the issue's own text. */
export const publicFields: ContextSource = async ({ issue }) => {
  const fields = issue.fields
    .filter(({ isPublic, values }) => isPublic && values.length > 0)
    .map(({ names, values }) => ({ name: names[0], value: values.map(([plainest]) => plainest).join(', ') }))
  return { items: fields.length > 0 ? [{ name: 'fields', text: renderData('fields', { fields }), sources: [] }] : [] }
}
