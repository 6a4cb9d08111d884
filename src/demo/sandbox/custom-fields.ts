import type { Entity } from './fields.ts'

/** How YouTrack names each type of field: its id, and its entities on an issue, in a project and in a list of values. */
const TYPES = {
  state: { id: 'state[1]', onIssue: 'State', inProject: 'State' },
  enum: { id: 'enum[1]', onIssue: 'SingleEnum', inProject: 'Enum' },
  'multi-enum': { id: 'enum[*]', onIssue: 'MultiEnum', inProject: 'Enum' },
  text: { id: 'text', onIssue: 'Text', inProject: 'Text' },
  string: { id: 'string', onIssue: 'Simple', inProject: 'Simple' },
  integer: { id: 'integer', onIssue: 'Simple', inProject: 'Simple' },
  float: { id: 'float', onIssue: 'Simple', inProject: 'Simple' },
  user: { id: 'user[1]', onIssue: 'SingleUser', inProject: 'User' },
} as const

export type FieldValue = string | number | string[] | null

export interface SandboxField {
  id: string
  name: string
  localizedName: string | null
  type: keyof typeof TYPES
  isPublic: boolean
  /** The values of a state or enum field, in the order of their `ordinal`. */
  values: string[]
  /** The translated names of those values. */
  translations: Record<string, string>
  /** Makes it a state machine: `{ Open: { start: 'In Progress' } }` leads from Open to In Progress by `start`. */
  transitions: Record<string, Record<string, string>> | null
}

export type FieldSettings = Partial<Omit<SandboxField, 'id' | 'name'>>

const RESOLVED_STATES = ['Fixed', 'Done', 'Duplicate']
export const isResolvedState = (state: FieldValue): boolean => RESOLVED_STATES.some((name) => name === state)

export const STOCK_FIELDS: Record<string, FieldSettings> = {
  State: {
    type: 'state',
    values: ['Open', 'On hold', 'Ready for dev', 'Ready for agent', 'In Progress', 'To Verify', ...RESOLVED_STATES],
  },
  Assignee: { type: 'user' },
  Priority: { type: 'enum', values: ['Show-stopper', 'Critical', 'Major', 'Normal', 'Minor'] },
  Type: { type: 'enum', values: ['Bug', 'Feature', 'Task', 'Epic'] },
}

export const hasValues = ({ type }: SandboxField): boolean => ['state', 'enum', 'multi-enum'].includes(type)

/** The type of a field that is first met through one of its values. */
export function typeFor(value: FieldValue): SandboxField['type'] {
  if (Array.isArray(value)) return 'multi-enum'
  if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'float'
  return 'text'
}

export function issueFieldType(field: SandboxField, value: FieldValue): string {
  if (field.transitions) return 'StateMachineIssueCustomField'
  if (field.type === 'user' && Array.isArray(value)) return 'MultiUserIssueCustomField'
  return `${TYPES[field.type].onIssue}IssueCustomField`
}

export const transitionsFrom = (field: SandboxField, value: FieldValue): [event: string, target: string][] =>
  Object.entries(field.transitions?.[String(value)] ?? {})

function bundleElement(field: SandboxField, name: string): Entity {
  const ordinal = field.values.indexOf(name)
  return {
    $type: `${TYPES[field.type].inProject}BundleElement`,
    id: `1${field.id.replace('-', '')}-${ordinal}`,
    name,
    localizedName: field.translations[name] ?? null,
    ordinal,
    archived: false,
    ...(field.type === 'state' && { isResolved: isResolvedState(name) }),
  }
}

interface People {
  user: (login: string) => Entity
  /** Those who can be assigned. */
  team: () => Entity[]
}

export function projectFieldJson(field: SandboxField, { team }: People): Entity {
  const { id, name, localizedName, isPublic, values } = field
  const { id: typeId, inProject } = TYPES[field.type]
  const bundle = { $type: `${inProject}Bundle`, id }
  return {
    $type: `${inProject}ProjectCustomField`,
    id,
    isPublic,
    field: { $type: 'CustomField', id, name, localizedName, fieldType: { $type: 'FieldType', id: typeId } },
    ...(hasValues(field) && { bundle: { ...bundle, values: () => values.map((one) => bundleElement(field, one)) } }),
    ...(field.type === 'user' && { bundle: { ...bundle, aggregatedUsers: team } }),
  }
}

export function issueFieldJson(field: SandboxField, value: FieldValue, people: People): Entity {
  function valueJson(one: string | number): unknown {
    if (field.type === 'user') return people.user(String(one))
    if (field.type === 'text') return { $type: 'TextFieldValue', id: 'text', text: one }
    return hasValues(field) ? bundleElement(field, String(one)) : one
  }
  const eventJson = ([id, target]: [string, string]): Entity => {
    const shown = field.translations[target] ?? target
    return { $type: 'Event', id, presentation: id === shown ? id : `${id} (${shown})` }
  }
  return {
    $type: issueFieldType(field, value),
    id: field.id,
    name: field.name,
    value: Array.isArray(value) ? value.map(valueJson) : value === null ? null : valueJson(value),
    projectCustomField: () => projectFieldJson(field, people),
    ...(field.transitions && { possibleEvents: transitionsFrom(field, value).map(eventJson) }),
  }
}
