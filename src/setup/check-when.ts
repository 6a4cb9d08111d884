import type { ProjectConfig } from '../config/schema.ts'
import { findNamed, listNames } from '../youtrack/state-field.ts'
import { type Finding, fail, ok, unchecked } from './finding.ts'
import type { ProjectField } from './project-fields.ts'

/** `setting` is the config key that names the field. */
export function noSuchField(setting: string, name: string, fields: ProjectField[]): Finding {
  if (fields.length === 0) return unchecked(`${setting}, since the bot sees none of the project's fields.`)
  const remedy = 'Correct it; if the field is private, give the bot Read Issue Private Fields.'
  return fail(`${setting} names the field "${name}", but the project has: ${listNames(fields)}. ${remedy}`)
}

/** Gives nothing for a value that the field has. */
export function checkValue(setting: string, value: string, { name, values }: ProjectField): Finding[] {
  if (!values) return [unchecked(`"${value}" in ${setting}, since the bot sees no list of the values of ${name}.`)]
  if (findNamed(values, value)) return []
  return [fail(`${setting} names "${value}", but the values of ${name} are: ${listNames(values)}. Correct it.`)]
}

/** A misspelt name matches no issue, and would leave the project untriaged in silence. */
export function checkWhen(when: ProjectConfig['when'], fields: ProjectField[]): Finding[] {
  const conditions = Object.entries(when)
  if (conditions.length === 0) return []
  const findings = conditions.flatMap(([name, values]) => {
    const field = findNamed(fields, name)
    if (!field) return noSuchField('`when`', name, fields)
    if (field.isText) return fail(`\`when\` names ${field.name}, but it cannot match a text field. Leave it out.`)
    return values.flatMap((value) => checkValue('`when`', value, field))
  })
  return findings.length > 0 ? findings : [ok('it has the fields and values that `when` names.')]
}
