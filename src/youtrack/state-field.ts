import { z } from 'zod'
import { Fault } from '../lib/errors.ts'
import type { Http } from './http.ts'
import { segment } from './ids.ts'

export const NAME_FIELDS = 'name,localizedName'
/** YouTrack shows people the translated name, where there is one, and takes only the original in a write. */
export const Named = z.object({ name: z.string().nullish(), localizedName: z.string().nullish() })
export type Named = z.output<typeof Named>

export const Transition = z.object({ id: z.string(), presentation: z.string().nullish() })
export type Transition = z.output<typeof Transition>

const FIELD_FIELDS = `$type,id,name,value(${NAME_FIELDS}),possibleEvents(id,presentation),projectCustomField(field(${NAME_FIELDS}),bundle(values(${NAME_FIELDS})))`
const Field = z.object({
  $type: z.string(),
  id: z.string(),
  name: z.string(),
  // Other fields of the issue hold numbers, texts and lists.
  value: Named.nullish().catch(null),
  possibleEvents: z.array(Transition).nullish(),
  projectCustomField: z
    .object({ field: Named.nullish(), bundle: z.object({ values: z.array(Named).nullish() }).nullish() })
    .nullish(),
})
type Field = z.output<typeof Field>
const WithFields = z.object({ customFields: z.array(Field) })

const plain = (name: string) => name.trim().toLowerCase()

/** Finds a field or value by its name or its translation, in any letter case. An original name wins. */
export function findNamed<Item extends Named>(items: Item[], wanted: string): Item | undefined {
  const isWanted = (name: string | null | undefined) => typeof name === 'string' && plain(name) === plain(wanted)
  return items.find(({ name }) => isWanted(name)) ?? items.find(({ localizedName }) => isWanted(localizedName))
}

export const listNames = (items: Named[]): string =>
  items.map(({ name, localizedName }) => (localizedName ? `${name} (${localizedName})` : name)).join(', ') || 'none'

export const listTransitions = (transitions: Transition[]): string =>
  transitions.map(({ id, presentation }) => presentation ?? id).join(', ') || 'none'

/**
 * A transition does not say where it leads, except in its label. That is "start (In Progress)", or the name alone if
 * the transition is named after its state.
 */
export function findTransition(transitions: Transition[], state: Named): Transition | undefined {
  const names = [state.name, state.localizedName].flatMap((name) => (name ? plain(name) : []))
  return transitions.find(({ id, presentation }) => {
    const label = plain(presentation ?? id)
    return names.some((name) => label === name || label.endsWith(` (${name})`))
  })
}

/** Puts the issue in the state, unless it is there already. */
export async function moveState(http: Http, issueId: string, fieldName: string, stateName: string): Promise<void> {
  const path = `issues/${segment(issueId)}`
  const { customFields } = await http.call('GET', path, WithFields, { fields: `customFields(${FIELD_FIELDS})` })
  const refuse = (cause: string) => new Fault('issue', `Cannot move ${issueId} to "${stateName}": ${cause}`)

  const fields = customFields.map((field) => ({ ...field.projectCustomField?.field, ...field }))
  const field = findNamed(fields, fieldName)
  if (!field) {
    const remedy = 'Correct youtrack.stateField; if the field is private, give the bot Read Issue Private Fields.'
    throw refuse(`it has no field "${fieldName}". Its fields are: ${listNames(fields)}. ${remedy}`)
  }
  // Permissions may hide the list of values. YouTrack then refuses a wrong name itself.
  const states = field.projectCustomField?.bundle?.values
  const state = states ? findNamed(states, stateName) : { name: stateName }
  if (!state?.name) {
    const remedy = "Correct the project's `states` in the config."
    throw refuse(`${field.name} has no such value. Its values are: ${listNames(states ?? [])}. ${remedy}`)
  }
  if (field.value && findNamed([field.value], state.name)) return

  const write = (to: string, body: object) =>
    http.call('POST', to, z.unknown(), { fields: 'id' }, body).catch((error) => {
      throw error instanceof Fault && error.status === 400 ? refuse(refusedByYouTrack(field)) : error
    })
  if (field.$type !== 'StateMachineIssueCustomField') {
    await write(path, { customFields: [{ $type: field.$type, name: field.name, value: { name: state.name } }] })
    return
  }
  const transition = findTransition(field.possibleEvents ?? [], state)
  if (!transition) throw refuse(noTransition(field))
  const event = { $type: 'Event', id: transition.id }
  await write(`${path}/customFields/${segment(field.id)}`, { $type: field.$type, id: field.id, event })
}

const refusedByYouTrack = ({ name }: Field) =>
  `YouTrack refused the change of ${name}. A workflow of the project may forbid it, or require another field first.`

function noTransition({ name, value, possibleEvents }: Field): string {
  const offered = listTransitions(possibleEvents ?? [])
  const from = value?.name ?? 'no value'
  return `the state machine of ${name} has no transition to it from "${from}". It offers: ${offered}. Add one to the workflow.`
}
