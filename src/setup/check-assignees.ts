import type { Config } from '../config/schema.ts'
import { sameLogin } from '../triage/index.ts'
import { findNamed } from '../youtrack/state-field.ts'
import { type Finding, fail, ok, unchecked, warn } from './finding.ts'
import { fieldNamed, type ProjectSurvey } from './survey.ts'

/** An issue is handed over by assigning it, and YouTrack offers only the project's team as assignees. */
export function checkAssignees(config: Config, bot: string, { key, issues, fields }: ProjectSurvey): Finding[] {
  const name = config.youtrack.assigneeField
  const triagesAll = config.projects[key.toUpperCase()]?.triage === 'all'
  const field = findNamed(fields, name)
  if (!field && !issues.some((issue) => fieldNamed(issue, name))) {
    if (issues.length === 0) return [unchecked('the assignee field, since the bot sees no issue. It needs Read Issue.')]
    const seen = new Set(issues.flatMap((issue) => issue.fields.map((one) => one.name)))
    const remedy = 'Set youtrack.assigneeField; if the field is private, give the bot Read Issue Private Fields.'
    const report = triagesAll ? warn : fail
    return [report(`its issues have no field ${name} (they have: ${[...seen].join(', ') || 'none'}). ${remedy}`)]
  }

  const agents = Object.values(config.agents ?? {}).filter(
    ({ projects }) => projects?.includes(key.toUpperCase()) ?? true,
  )
  const agentLogins = agents.map(({ login }) => login ?? bot)
  const isNeeded = (login: string) => agentLogins.includes(login) || (agents.length === 0 && !triagesAll)
  const assigned = issues.flatMap((issue) => fieldNamed(issue, field?.name ?? name)?.logins ?? [])

  return [...new Set([bot, ...agentLogins])].map((login) => {
    const isAmong = (logins: string[]) => logins.some((one) => sameLogin(one, login))
    if (isAmong(field?.assignable ?? assigned)) return ok(`its issues can be assigned to ${login}.`)
    if (!field?.assignable) {
      return unchecked(`whether its issues can be assigned to ${login}: the bot cannot list the values of ${name}.`)
    }
    const report = isNeeded(login) ? fail : warn
    return report(`its issues cannot be assigned to ${login}. Add that account to the project's team.`)
  })
}
