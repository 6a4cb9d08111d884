import pMap from 'p-map'
import { mistakeIn } from '../config/load.ts'
import type { Project } from '../triage/index.ts'
import { sameLogin } from '../triage/index.ts'
import { remedyIn } from './finding.ts'
import { fieldNamed, type Survey } from './survey.ts'

export interface Colleague {
  login: string
  fullName: string
  /** The keys of the projects that they own. */
  leads: string[]
  /** False for someone who has only reported issues, and may be an outsider. */
  onTeam: boolean
}

/** The owners of the projects, and the people on their latest issues. */
export async function findPeople(survey: Survey, projects: Project[], bot: string, assigneeField: string) {
  const issues = (await pMap(projects, ({ key }) => survey.sampleOf(key), { concurrency: 4 })).flat()
  // Without Read User Basic there are still the logins.
  const users = (await survey.users().catch((error) => void remedyIn(error))) ?? []
  const assignees = issues.flatMap((issue) => fieldNamed(issue, assigneeField)?.logins ?? [])
  const team = new Set([...projects.flatMap(({ lead }) => lead ?? []), ...assignees.sort()])
  const reporters = issues.flatMap(({ reporter }) => reporter ?? []).sort()

  return [...new Set([...team, ...reporters])].flatMap((login): Colleague[] => {
    const { fullName, banned, guest } = users.find((user) => user.login === login) ?? {}
    if (banned || guest || sameLogin(login, bot) || mistakeIn({ ignoreAuthors: [login] })) return []
    const leads = projects.filter(({ lead }) => lead === login).map(({ key }) => key)
    return [{ login, fullName: fullName ?? '', leads, onTeam: team.has(login) }]
  })
}
