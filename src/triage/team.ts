import type { Issue, IssueHead, Project } from './issue.ts'
import { hashOf, sameLogin } from './text.ts'

interface Agent {
  skills: string
  available: boolean
  login?: string | undefined
  projects?: string[] | undefined
}

interface ProjectSettings {
  triage: 'assigned-to-agent' | 'all' | 'off'
  lead?: string | undefined
  notes?: string | undefined
}

/** The part of the config that the rules need, with the bot's login. */
export interface Settings {
  bot: string
  /** The words for "option" and for "stop" in each shipped language. */
  optionWords: string[]
  stopWords: string[]
  language: string
  members: Record<string, { role: string; language?: string | undefined }>
  ignoreAuthors: string[]
  agents?: Record<string, Agent> | undefined
  projects: Record<string, ProjectSettings>
  questions: { minRisk: number; max: number }
  timing: { remindAfter: number | null }
}

export interface Person {
  login: string
  role: string
  language: string
}

export type Team = ReturnType<typeof teamFor>

const projectSettings = ({ projects }: Settings, { key }: Project): ProjectSettings =>
  projects[key.toUpperCase()] ?? { triage: 'assigned-to-agent' }

/** Whether the login is the bot's or an agent's. */
export const isOurs = ({ bot, agents = {} }: Settings, login: string | null): boolean =>
  sameLogin(bot, login) || Object.values(agents).some((agent) => sameLogin(agent.login ?? null, login))

export const availableAgents = ({ agents = {} }: Settings, { key }: Project) =>
  Object.entries(agents)
    .filter(([, { available, projects }]) => available && (!key || (projects?.includes(key.toUpperCase()) ?? true)))
    .map(([name, { skills }]) => ({ name, skills }))

/** Changes when the team or the agent registry does. */
export function teamHash(settings: Settings, project: Project): string {
  const { lead = project.lead, notes } = projectSettings(settings, project)
  return hashOf(project.description, lead, notes, settings.members, availableAgents(settings, project))
}

/** Why an issue is not ours to triage, if it is not. */
export function whyIgnored(issue: IssueHead, settings: Settings): string | undefined {
  const { triage } = projectSettings(settings, issue.project)
  if (issue.project.helpdesk) return 'It is in a helpdesk project, where comments are mailed to customers.'
  if (triage === 'off') return 'Triage is off for its project.'
  if (issue.draft) return 'It is a draft.'
  if (issue.resolved) return 'It is resolved.'
  if (triage === 'all' || issue.assignees.some((login) => isOurs(settings, login))) return undefined
  return 'It is not assigned to the bot or an agent.'
}

/** The people and agents around one issue. */
export function teamFor(issue: Issue, settings: Settings) {
  const { lead: projectLead = issue.project.lead, notes = '' } = projectSettings(settings, issue.project)
  const isPerson = (login: string | null) =>
    !isOurs(settings, login) && !settings.ignoreAuthors.some((ignored) => sameLogin(ignored, login))
  const members = Object.entries(settings.members)
    .filter(([login]) => isPerson(login))
    .map(([login, { role, language = settings.language }]): Person => ({ login, role, language }))
  const person = (login: string | null): Person | undefined =>
    login === null || !isPerson(login)
      ? undefined
      : (members.find((member) => sameLogin(member.login, login)) ?? { login, role: '', language: settings.language })

  // An issue that a bot filed, or a project that hides its owner, must still reach somebody.
  const reporter = person(issue.reporter) ?? person(projectLead) ?? members[0]
  const lead = person(projectLead) ?? reporter
  const find = (login: string | null) => [...members, reporter, lead].find((one) => one && sameLogin(one.login, login))

  return {
    members,
    reporter,
    lead,
    notes,
    agents: availableAgents(settings, issue.project),
    assignedToAgent: issue.assignees.some((login) => isOurs(settings, login)),
    isPerson,
    /** The member, reporter or lead with this login: those who may be asked, and may give commands. */
    find,
    languageOf: (login: string | null | undefined) => find(login ?? null)?.language ?? settings.language,
  }
}
