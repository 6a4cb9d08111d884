/** Keys that a real YouTrack sends and its OpenAPI file leaves out. */
const UNDOCUMENTED = ['User.name', 'Me.name', 'Project.plugins']

const PRIMITIVES = {
  string: (value) => typeof value === 'string',
  boolean: (value) => typeof value === 'boolean',
  integer: Number.isInteger,
}

const withoutParameterNames = (path) => path.replace(/\{\w+\}|:\w+/g, '*')

/** Returns a function that lists where a route's reply departs from the OpenAPI file. */
export function createCheck({ paths, components: { schemas } }) {
  const nameIn = ({ $ref }) => $ref.split('/').at(-1)
  const lineage = (name) => [
    name,
    ...(schemas[name].allOf ?? [])
      .filter((part) => part.$ref)
      .map(nameIn)
      .flatMap(lineage),
  ]
  const ownProperties = (name) => (schemas[name].allOf ?? [schemas[name]]).map((part) => part.properties)

  /** An entity is checked as the subtype that its `$type` names, which JSON Schema validators do not do. */
  function checkEntity(entity, base, at) {
    const type = entity.$type
    if (!schemas[type] || !lineage(type).includes(base)) return [`${at}: ${type} is no ${base}`]
    const properties = Object.assign({}, ...lineage(type).reverse().flatMap(ownProperties))
    return Object.entries(entity).flatMap(([key, value]) => {
      if (UNDOCUMENTED.includes(`${type}.${key}`)) return []
      if (!properties[key]) return [`${at}: ${type} has no ${key}`]
      // The file marks nothing as nullable, yet any empty value but a list is null.
      return value === null && properties[key].type !== 'array' ? [] : check(value, properties[key], `${at}.${key}`)
    })
  }

  function check(value, schema, at) {
    if (schema.$ref) return checkEntity(value, nameIn(schema), at)
    // The file's word for a value of any type, such as that of a simple field.
    if (schema.type === 'object') return value.$type ? checkEntity(value, value.$type, at) : []
    if (schema.items && Array.isArray(value)) return value.flatMap((item) => check(item, schema.items, `${at}[]`))
    const fits = schema.enum ? schema.enum.includes(value) : PRIMITIVES[schema.type]?.(value)
    return fits ? [] : [`${at}: ${JSON.stringify(value)} is no ${schema.enum ?? schema.type}`]
  }

  return (method, route, body) => {
    const path = Object.keys(paths).find((known) => withoutParameterNames(known) === withoutParameterNames(route))
    const response = paths[path]?.[method.toLowerCase()]?.responses[200]
    if (!response) return ['YouTrack has no such route']
    if (!response.content) return body === undefined ? [] : ['the reply should be empty']
    return check(body, response.content['application/json'].schema, 'reply')
  }
}
