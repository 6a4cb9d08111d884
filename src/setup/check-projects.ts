import pMap from 'p-map'
import type { Config } from '../config/schema.ts'
import type { Project } from '../triage/index.ts'
import { attempt, type Finding, fail, ok, remedyIn, unchecked, warn } from './finding.ts'
import { fieldNamed, type Grant, type Sample, type Survey } from './survey.ts'

/** With no `projects` in the config, every project gets the defaults, and there may be hundreds. */
const MOST_UNLISTED = 10
const READ_ISSUE = 'JetBrains.YouTrack.READ_ISSUE'
const WRITES = [
  { key: 'JetBrains.YouTrack.CREATE_COMMENT', name: 'Create Issue Comment', vital: true },
  { key: 'JetBrains.YouTrack.UPDATE_COMMENT', name: 'Update Issue Comment', vital: true },
  { key: 'JetBrains.YouTrack.DELETE_COMMENT', name: 'Delete Issue Comment', vital: false },
  { key: 'JetBrains.YouTrack.UPDATE_ISSUE', name: 'Update Issue', vital: false },
]

export async function checkProjects(config: Config, visible: Project[], survey: Survey): Promise<Finding[]> {
  if (visible.length === 0) return [fail('The bot sees no project. Give it a role in each project to be triaged.')]
  const settingsOf = ({ key }: Project) => config.projects[key.toUpperCase()]
  const listed = visible.filter((project) => (settingsOf(project)?.triage ?? 'off') !== 'off')
  const unlisted = visible.filter((project) => !settingsOf(project) && !project.helpdesk)
  const chosen = listed.length > 0 ? listed : unlisted.slice(0, MOST_UNLISTED)
  const grants = await survey.grants().catch((error) => void remedyIn(error))

  const found = await pMap(
    chosen,
    async (project) => {
      const findings = await attempt(() => checkProject(project, config, survey, grants ?? []))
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

async function checkProject(project: Project, config: Config, survey: Survey, grants: Grant[]): Promise<Finding[]> {
  if (project.helpdesk) {
    return [fail('a helpdesk project is never triaged, since comments are mailed to customers. Set `triage: off`.')]
  }
  const { lead, triage } = config.projects[project.key.toUpperCase()] ?? {}
  const issues = await survey.sampleOf(project.key)
  const [first] = issues
  const comments = first && (await attempt(() => readComments(survey, first)))
  return [
    checkLead(lead ?? project.lead, project.key),
    project.description.trim()
      ? ok('its description is readable.')
      : warn('its description is empty or hidden. Describe the team in it, and give the bot Read Project Full.'),
    checkAssigneeField(issues, config.youtrack.assigneeField, triage === 'all' ? warn : fail),
    ...(comments ?? []),
    checkWrites(project.key, grants),
  ]
}

const checkLead = (lead: string | null, key: string): Finding =>
  lead
    ? ok(`its lead is ${lead}.`)
    : warn(`its owner is hidden. Give the bot Read Project Full, or set projects.${key}.lead.`)

async function readComments(survey: Survey, issue: Sample): Promise<Finding> {
  await survey.comments(issue.id)
  return ok('its issues and their comments can be listed.')
}

function checkAssigneeField(issues: Sample[], name: string, whenMissing: typeof fail): Finding {
  if (issues.length === 0) return unchecked('the assignee field, since the bot sees no issue. It needs Read Issue.')
  if (issues.some((issue) => fieldNamed(issue, name))) return ok(`its issues have the field ${name}.`)
  const seen = new Set(issues.flatMap(({ fields }) => fields.map((field) => field.name)))
  const remedy = 'Set youtrack.assigneeField; if the field is private, give the bot Read Issue Private Fields.'
  return whenMissing(`its issues have no field ${name} (they have: ${[...seen].join(', ') || 'none'}). ${remedy}`)
}

function checkWrites(project: string, grants: Grant[]): Finding {
  const has = (key: string) => grants.some((grant) => grant.key === key && grant.holdsIn(project))
  // A list that does not even say that the bot may read is not one that we understand.
  if (!has(READ_ISSUE)) {
    return unchecked(
      'whether the bot may comment and tag: YouTrack did not list its permissions. See docs/youtrack.md.',
    )
  }
  const missing = WRITES.filter(({ key }) => !has(key))
  if (missing.length === 0) return ok('the bot may post, edit and delete its comments, and update issues.')
  const text = `the bot lacks ${missing.map(({ name }) => name).join(', ')}. Add that to its role in this project.`
  return missing.some(({ vital }) => vital) ? fail(text) : warn(text)
}
