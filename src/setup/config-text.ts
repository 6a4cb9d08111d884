import { stringify } from 'yaml'
import { knownModel } from '../config/known-models.ts'
import type { Project } from '../triage/index.ts'
import type { ModelChoice } from './ask-model.ts'
import { oneLine } from './finding.ts'
import type { Colleague } from './people.ts'

export interface Setup {
  schemaFile: string
  url: string
  language: string
  model: ModelChoice
  triaged: Project[]
  /** By project key. */
  repositories: Map<string, string[]>
  /** Unlisted projects get the defaults, so those that were not chosen must be turned off. */
  left: Project[]
  people: Colleague[]
}

/** Any value as one line of YAML. Text that is more than a word is quoted, so that it stays text. */
const yaml = (value: unknown): string =>
  stringify(value, {
    collectionStyle: 'flow',
    lineWidth: 0,
    doubleQuotedAsJSON: true,
    ...(typeof value === 'string' && !/^\w[\w.-]*$/.test(value) && { defaultStringType: 'QUOTE_DOUBLE' }),
  }).trim()

const remark = (text: string) => (oneLine(text) ? `  # ${oneLine(text)}` : '')
const indented = (lines: string[]) => lines.map((line) => `\n  ${line}`).join('')

const modelLines = ({ price, ...model }: ModelChoice): string[] => [
  ...Object.entries(model).map(([key, value]) => `${key}: ${yaml(value)}`),
  `images: ${knownModel(model.name)?.images ?? true}${remark('false for a model without vision')}`,
  `price: ${yaml(price)}${remark('USD per million tokens')}`,
]

function memberLine({ login, fullName, leads, onTeam }: Colleague): string {
  const role = leads.length > 0 ? `lead of ${leads.join(', ')}` : ''
  return `${onTeam ? '' : '# '}${yaml(login)}: { role: ${yaml(role)} }${remark(fullName)}`
}

function projectLines({ key, lead }: Project, triage: string, repositories: string[] = []): string[] {
  return [
    `${yaml(key)}:${remark(lead ? `owner: ${lead}` : '')}`,
    `  triage: ${triage}`,
    ...(repositories.length > 0 ? ['  repository:', ...repositories.map((url) => `    - url: ${yaml(url)}`)] : []),
  ]
}

const allProjectLines = ({ triaged, repositories, left }: Setup): string[] => [
  ...triaged.flatMap((project) => projectLines(project, 'assigned-to-agent', repositories.get(project.key))),
  ...left.flatMap((project) => projectLines(project, 'off')),
]

export const configText = (setup: Setup): string => `\
# yaml-language-server: $schema=${oneLine(setup.schemaFile)}
# docs/configuration.md lists every key. Secrets never stand here: they come from the environment or Vault.

server:
  host: 127.0.0.1  # 0.0.0.0 if YouTrack calls from another machine, with no proxy in front
  port: 8080

dataDir: ./data  # relative to this file

youtrack:
  url: ${yaml(setup.url)}
  assigneeField: Assignee

model:${indented(modelLines(setup.model))}

budget:
  dailyUsd: 5

language: ${yaml(setup.language)}  # for people without one of their own

# Who may be asked, and may give the bot commands. The model picks whom to ask by role, so fill those in:
#   olga: { role: product owner, language: ru }
# Owners and assignees are listed. People who only reported issues are commented out.
members:${indented(setup.people.map(memberLine))}

# \`triage\` is assigned-to-agent (issues assigned to the bot or an agent), all (every unresolved issue) or off.
# A project may also have:
#   repository: { url: ../shop }  # the code that the bot reads before it asks
#   lead: olga  # hears of blocked issues, in place of the owner
#   when: { Type: [Feature, Bug] }  # triage only issues with these values
#   states: { ready: Ready for agent, working: In Progress, review: To Verify }  # move the state at each hand-over
projects:${indented(allProjectLines(setup))}

# Coding agents that take ready issues. Feasibility is judged against their skills.
# agents:
#   coder:
#     skills: TypeScript services
#     login: coder-bot  # without this, it shares the bot's account
#     command: [codex, exec, --sandbox, workspace-write, "-"]
#     verify: [npm test]
`
