import { Refusal } from './tracker-errors.ts'

/** A function stands for a value that is worked out only when asked for, so entities may refer to each other. */
export interface Entity {
  $type: string
  [field: string]: unknown
}

export type Selection = Map<string, Selection>

/** Parses a `fields` parameter, such as `id,project(name,leader(login))`. */
export function parseFields(fields = 'id'): Selection {
  const refuse = () => new Refusal(400, `Cannot parse the fields: ${fields}`, 'bad_request')
  const root: Selection = new Map()
  const outer: Selection[] = []
  let current = root
  let latest: Selection | undefined
  for (const [token] of fields.matchAll(/[(),]|[^(),\s]+/g)) {
    if (token === '(') {
      if (!latest) throw refuse()
      outer.push(current)
      current = latest
      latest = undefined
    } else if (token === ')') {
      const parent = outer.pop()
      if (!parent) throw refuse()
      current = parent
      latest = undefined
    } else if (token === ',') {
      latest = undefined
    } else {
      if (!/^[\w$]+$/.test(token)) throw refuse()
      latest = new Map()
      current.set(token, latest)
    }
  }
  if (outer.length > 0) throw refuse()
  return root
}

/** Keeps `$type` and the selected fields. An unknown name is left out without an error, as in YouTrack. */
export function select(value: unknown, selection: Selection): unknown {
  if (typeof value === 'function') return select(value(), selection)
  if (Array.isArray(value)) return value.map((item) => select(item, selection))
  if (value === null || typeof value !== 'object') return value
  const entity = value as Entity
  const selected: Entity = { $type: entity.$type }
  for (const [name, inner] of selection) {
    if (Object.hasOwn(entity, name)) selected[name] = select(entity[name], inner)
  }
  return selected
}
