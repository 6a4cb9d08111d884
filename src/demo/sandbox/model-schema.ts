export interface JsonSchema {
  type?: string | string[]
  anyOf?: JsonSchema[]
  properties?: Record<string, JsonSchema>
  items?: JsonSchema
}

const allowsNull = ({ type, anyOf = [] }: JsonSchema): boolean =>
  [type].flat().includes('null') || anyOf.some(allowsNull)

/** A strict schema makes a model write every field, so a nullable one that a script leaves out becomes null. */
export function fillNulls(value: unknown, schema: JsonSchema = {}): unknown {
  if (value === null || typeof value !== 'object') return value
  const shape = schema.anyOf?.find((option) => (Array.isArray(value) ? option.items : option.properties)) ?? schema
  if (Array.isArray(value)) return value.map((item) => fillNulls(item, shape.items))
  const filled: Record<string, unknown> = { ...value }
  for (const [name, field] of Object.entries(shape.properties ?? {})) {
    if (filled[name] !== undefined) filled[name] = fillNulls(filled[name], field)
    else if (allowsNull(field)) filled[name] = null
  }
  return filled
}
