import { z } from 'zod'

type JsonSchema = z.core.JSONSchema.JSONSchema

/** Strict mode has no defaults, and Claude refuses bounds of any kind. The reply is still checked against them. */
const LEFT_OUT = new Set([
  '$schema',
  'default',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
])

/** Writes "this or null" as a list of types. An enum keeps its `anyOf`, since it would have to list null as well. */
function withTypeList(node: JsonSchema): JsonSchema {
  const { anyOf = [], ...rest } = node
  const [value, other] = anyOf
  if (anyOf.length !== 2 || other?.type !== 'null' || typeof value?.type !== 'string') return node
  if ('enum' in value || 'const' in value) return node
  return { ...value, ...rest, type: [value.type, 'null'] }
}

/** Zod writes a list of types only for plain values, which have no other keywords to move. */
function withoutTypeList({ type, ...rest }: JsonSchema): JsonSchema {
  return Array.isArray(type)
    ? { anyOf: type.map((one) => ({ type: one })), ...rest }
    : { ...(type && { type }), ...rest }
}

function simplify(node: JsonSchema, spellTypes: (node: JsonSchema) => JsonSchema): JsonSchema {
  const inner = (child: unknown) => simplify(child as JsonSchema, spellTypes)
  const { properties, items, anyOf, oneOf, ...rest } = node
  // Strict mode knows only `anyOf`.
  const branches = anyOf ?? oneOf
  return spellTypes({
    ...Object.fromEntries(Object.entries(rest).filter(([keyword]) => !LEFT_OUT.has(keyword))),
    ...(branches && { anyOf: branches.map(inner) }),
    ...(items && { items: inner(items) }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, child]) => [name, inner(child)])),
    }),
  })
}

const converted = new WeakMap<z.ZodType, { compact: JsonSchema; portable: JsonSchema }>()

/** A reply's JSON Schema in two spellings: the shortest that strict mode takes, and one that every server takes. */
export function jsonSchemasOf(schema: z.ZodType) {
  const known = converted.get(schema)
  if (known) return known
  const full = z.toJSONSchema(schema)
  const both = { compact: simplify(full, withTypeList), portable: simplify(full, withoutTypeList) }
  converted.set(schema, both)
  return both
}
