import { type Account, type Issue, NO_PROJECT, type Project } from './issue.ts'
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
  repository: unknown[]
  when: Record<string, string[]>
  states: { ready?: string | undefined; working?: string | undefined; review?: string | undefined }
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
  questions: { minRisk: number; assumeFrom: number; max: number }
  timing: { remindAfter: number | null }
  youtrack: { stateField: string }
}

export interface Person {
  login: string
  role: string
  language: string
}

export type Team = ReturnType<typeof teamFor>

export const projectSettings = ({ projects }: Settings, { key }: Project): ProjectSettings =>
  projects[key.toUpperCase()] ?? { triage: 'assigned-to-agent', repository: [], when: {}, states: {} }

/** Whether the login is the bot's or an agent's. */
export const isOurs = ({ bot, agents = {} }: Settings, login: string | null): boolean =>
  sameLogin(bot, login) || Object.values(agents).some((agent) => sameLogin(agent.login ?? null, login))

export function availableAgents({ agents = {} }: Settings, { key }: Project) {
  const worksHere = ({ projects }: Agent) => key === NO_PROJECT || !projects || projects.includes(key.toUpperCase())
  return Object.entries(agents)
    .filter(([, agent]) => agent.available && worksHere(agent))
    .map(([name, { skills }]) => ({ name, skills }))
}

/** Changes when the team or the agent registry does. */
export function teamHash(settings: Settings, project: Project): string {
  const { lead = project.lead, notes } = projectSettings(settings, project)
  return hashOf(project.description, lead, notes, settings.members, availableAgents(settings, project))
}

/** The people and agents around one issue. */
export function teamFor(issue: Issue, settings: Settings) {
  const { lead: namedLead = issue.project.lead, notes = '' } = projectSettings(settings, issue.project)

  const accountOf = (login: string | null): Account | undefined =>
    issue.accounts.find((account) => sameLogin(account.formerLogin ?? null, login)) ??
    issue.accounts.find((account) => sameLogin(account.login, login))
  const currentLogin = (login: string) => accountOf(login)?.login ?? login
  const isGuest = (login: string | null) => accountOf(login)?.guest === true
  const isPerson = (login: string | null) =>
    !isOurs(settings, login) && !settings.ignoreAuthors.some((ignored) => sameLogin(ignored, login))
  const canBeAsked = ({ login }: Person) => isPerson(login) && !accountOf(login)?.banned

  const listed = Object.entries(settings.members).map(
    ([login, { role, language = settings.language }]): Person => ({
      // The config's spelling is kept, since mentions ignore letter case and stored comments hold that spelling.
      login: sameLogin(currentLogin(login), login) ? login : currentLogin(login),
      role,
      language,
    }),
  )
  function personNamed(login: string): Person {
    const current = currentLogin(login)
    const member = listed.find((one) => sameLogin(one.login, current))
    return member ?? { login: current, role: '', language: settings.language }
  }
  const ifAskable = (login: string | null) => (login === null ? undefined : [personNamed(login)].find(canBeAsked))

  // An issue that a bot filed, or a project that hides its owner, must still reach somebody.
  const members = listed.filter(canBeAsked)
  const reporter = ifAskable(issue.reporter) ?? ifAskable(namedLead) ?? members[0]
  const lead = ifAskable(namedLead) ?? (isGuest(issue.reporter) ? members[0] : undefined) ?? reporter

  // What someone decided or ordered before they were banned still counts.
  const teamLogins = [...listed.map(({ login }) => login), ...(namedLead ? [currentLogin(namedLead)] : [])].filter(
    isPerson,
  )
  const isReporter = (login: string | null) => sameLogin(issue.reporter, login)
  /** The lead and the members. Where there are none, the reporter is all the team that there is. */
  function isOnTeam(login: string | null): boolean {
    if (isGuest(login)) return false
    return teamLogins.length > 0 ? teamLogins.some((one) => sameLogin(one, login)) : isReporter(login)
  }

  return {
    members,
    reporter,
    lead,
    notes,
    agents: availableAgents(settings, issue.project),
    assignedToAgent: issue.assignees.some((login) => isOurs(settings, login)),
    accountOf,
    isPerson,
    isGuest,
    isOnTeam,
    /** Whether the person's word counts for the issue as a whole: they are on the team, or reported it. */
    speaksForIssue: (login: string | null) => isOnTeam(login) || (isReporter(login) && !isGuest(login)),
    /** The member, reporter or lead with this login, if they may be asked. */
    find: (login: string | null) => [...members, reporter, lead].find((one) => one && sameLogin(one.login, login)),
    languageOf: (login: string | null | undefined) => (login ? personNamed(login).language : settings.language),
  }
}
