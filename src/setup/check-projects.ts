import pMap from 'p-map'
import type { Config, ProjectConfig } from '../config/schema.ts'
import type { Project } from '../triage/index.ts'
import { findNamed } from '../youtrack/state-field.ts'
import { checkAssignees } from './check-assignees.ts'
import { checkPermissions, type StateWrite } from './check-permissions.ts'
import { checkStates } from './check-states.ts'
import { checkWhen } from './check-when.ts'
import { attempt, type Finding, fail, ok, remedyIn, unchecked, warn } from './finding.ts'
import type { ProjectField } from './project-fields.ts'
import type { Grant, Sample, Survey } from './survey.ts'

/** With no `projects` in the config, every project gets the defaults, and there may be hundreds. */
const MOST_UNLISTED = 10

interface Access {
  survey: Survey
  bot: string
  grants: Grant[]
}

export async function checkProjects(
  config: Config,
  visible: Project[],
  survey: Survey,
  bot: string,
): Promise<Finding[]> {
  if (visible.length === 0) return [fail('The bot sees no project. Give it a role in each project to be triaged.')]
  const settingsOf = ({ key }: Project) => config.projects[key.toUpperCase()]
  const listed = visible.filter((project) => (settingsOf(project)?.triage ?? 'off') !== 'off')
  const unlisted = visible.filter((project) => !settingsOf(project) && !project.helpdesk)
  const chosen = listed.length > 0 ? listed : unlisted.slice(0, MOST_UNLISTED)
  const grants = await survey.grants().catch((error) => void remedyIn(error))

  const found = await pMap(
    chosen,
    async (project) => {
      const findings = await attempt(() => checkProject(project, config, { survey, bot, grants: grants ?? [] }))
      // Nobody said that an unlisted project must work.
      const level = (finding: Finding) => (finding.level === 'fail' && !settingsOf(project) ? 'warn' : finding.level)
      return findings.map((finding) => ({ level: level(finding), text: `${project.key}: ${finding.text}` }))
    },
    { concurrency: 4 },
  )
  const others = unlisted.filter((project) => !chosen.includes(project)).map(({ key }) => key)
  const rest = unchecked(`Projects that the config does not list, which get the defaults: ${others.join(', ')}.`)
  return [...missingProjects(config, visible), ...found.flat(), ...(others.length > 0 ? [rest] : [])]
}

function missingProjects({ projects, agents = {} }: Config, visible: Project[]): Finding[] {
  const keys = visible.map(({ key }) => key.toUpperCase())
  const triaged = Object.keys(projects).filter((key) => projects[key]?.triage !== 'off')
  const named = new Set([...triaged, ...Object.values(agents).flatMap((agent) => agent.projects ?? [])])
  const remedy = `Correct the key, or give the bot a role there. It sees ${keys.join(', ')}.`
  return [...named].filter((key) => !keys.includes(key)).map((key) => fail(`${key}: no such project. ${remedy}`))
}

async function checkProject(project: Project, config: Config, { survey, bot, grants }: Access): Promise<Finding[]> {
  if (project.helpdesk) {
    return [fail('a helpdesk project is never triaged, since comments are mailed to customers. Set `triage: off`.')]
  }
  const settings = config.projects[project.key.toUpperCase()]
  const found = await survey.project(project.key)
  const { stateField } = config.youtrack
  const [issue] = found.issues
  return [
    checkLead(settings?.lead ?? project.lead, project.key),
    project.description.trim()
      ? ok('its description is readable.')
      : warn('its description is empty or hidden. Describe the team in it, and give the bot Read Project Full.'),
    ...checkAssignees(config, bot, found),
    ...(issue ? await checkReads(survey, issue) : []),
    ...(settings ? [...checkWhen(settings.when, found.fields), ...checkStates(settings, stateField, found)] : []),
    checkPermissions(project.key, grants, stateWrite(settings, findNamed(found.fields, stateField))),
  ]
}

const checkLead = (lead: string | null, key: string): Finding =>
  lead
    ? ok(`its lead is ${lead}.`)
    : warn(`its owner is hidden. Give the bot Read Project Full, or set projects.${key}.lead.`)

/** Tries on one issue the reads that can fail by themselves. */
async function checkReads(survey: Survey, { id, key, project, fields }: Sample): Promise<Finding[]> {
  const comments = attempt(() => survey.comments(id).then(() => ok('its issues and their comments can be listed.')))
  const similar = attempt(
    () =>
      survey
        .sample(`project: {${project}} looks like: ${key}`)
        .then(() => ok('YouTrack takes the search for similar issues.')),
    (text) => warn(`the search "looks like: ${key}" fails, so the bot will not notice duplicates. ${text}`),
  )
  const hidesSettings = fields.length > 0 && fields.every(({ isPublic }) => typeof isPublic !== 'boolean')
  const noFields = warn(
    'the bot cannot tell which fields are public, so the model sees none. Give it Read Project Full.',
  )
  return [...(await comments), ...(await similar), ...(hidesSettings ? [noFields] : [])]
}

function stateWrite(settings: ProjectConfig | undefined, field: ProjectField | undefined): StateWrite {
  if (!Object.values(settings?.states ?? {}).some(Boolean)) return 'none'
  return field?.isPublic === false ? 'private' : 'public'
}
