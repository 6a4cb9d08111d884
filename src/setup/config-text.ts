import { stringify } from 'yaml'
import { DEFAULT_PRICE, knownModel } from '../config/known-models.ts'
import type { Project } from '../triage/index.ts'
import { oneLine } from './finding.ts'
import type { ModelChoice } from './interview.ts'
import type { Colleague } from './people.ts'

export interface Setup {
  schemaFile: string
  url: string
  language: string
  model: ModelChoice
  triaged: Project[]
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

/** Undefined when the person has to look it up. */
export const priceOf = ({ provider, name }: ModelChoice) =>
  provider === 'ollama' ? { input: 0, output: 0 } : knownModel(name)?.price

function modelLines(model: ModelChoice): string[] {
  const price = priceOf(model)
  const note = price ? 'USD per million tokens' : "A guess: put in the model's USD per million tokens"
  return [
    ...Object.entries(model).map(([key, value]) => `${key}: ${yaml(value)}`),
    `images: ${knownModel(model.name)?.images ?? true}${remark('false for a model without vision')}`,
    `price: ${yaml(price ?? DEFAULT_PRICE)}${remark(note)}`,
  ]
}

function memberLine({ login, fullName, leads, onTeam }: Colleague): string {
  const role = leads.length > 0 ? `lead of ${leads.join(', ')}` : ''
  return `${onTeam ? '' : '# '}${yaml(login)}: { role: ${yaml(role)} }${remark(fullName)}`
}

const projectLine = (triage: string) => (project: Project) =>
  `${yaml(project.key)}: { triage: ${triage} }${remark(project.lead ? `owner: ${project.lead}` : '')}`

export const configText = ({ schemaFile, url, language, model, triaged, left, people }: Setup): string => `\
# yaml-language-server: $schema=${oneLine(schemaFile)}
# docs/configuration.md lists every key. Secrets never stand here: they come from the environment or Vault.

server:
  host: 127.0.0.1  # 0.0.0.0 if YouTrack calls from another machine, with no proxy in front
  port: 8080

dataDir: ./data  # relative to this file

youtrack:
  url: ${yaml(url)}
  assigneeField: Assignee

model:${indented(modelLines(model))}

budget:
  dailyUsd: 5

language: ${yaml(language)}  # for people without one of their own

# Who may be asked, and may give the bot commands. The model picks whom to ask by role, so fill those in:
#   olga: { role: product owner, language: ru }
# Owners and assignees are listed. People who only reported issues are commented out.
members:${indented(people.map(memberLine))}

# assigned-to-agent: issues assigned to the bot or an agent. all: every unresolved issue. off: none.
# Add \`lead: <login>\` if someone other than the owner should hear of blocked issues.
projects:${indented([...triaged.map(projectLine('assigned-to-agent')), ...left.map(projectLine('off'))])}

# Coding agents that take ready issues. Feasibility is judged against their skills.
# agents:
#   coder:
#     skills: TypeScript services
#     login: coder-bot  # without this, it shares the bot's account
#     command: [codex, exec, --sandbox, workspace-write, "-"]
#     verify: [npm test]
`
