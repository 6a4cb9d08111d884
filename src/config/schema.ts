import { z } from 'zod'
import { agent } from './agent-schema.ts'
import { model } from './model-schema.ts'
import { project } from './project-schema.ts'
import {
  duration,
  durationOrOff,
  language,
  login,
  lowerCased,
  mapOf,
  person,
  projectKey,
  section,
  url,
  withoutAt,
} from './values.ts'
import { vault } from './vault-schema.ts'

export const configSchema = section({
  server: section({
    host: z.string().min(1).default('127.0.0.1').describe('The address to listen on. `--host` overrides it.'),
    port: z.int().min(0).max(65535).default(8080).describe('The port to listen on.'),
    openWebhook: z.boolean().default(false).describe('Take webhooks from anyone when no `WEBHOOK_TOKEN` is set.'),
  }),
  dataDir: z
    .string()
    .min(1)
    .default('./data')
    .describe('Holds the embedded database and the copies of the repositories. `--data-dir` overrides it.'),
  concurrency: z.int().min(1).max(256).default(16).describe('How many issues one instance has at the model at once.'),
  keepDays: z.int().min(1).default(90).describe('How many days of run records and ledger lines are kept.'),
  logLevel: lowerCased(z.enum(['debug', 'info', 'warn', 'error', 'silent']))
    .prefault('info')
    .describe('The least level that is logged.'),
  youtrack: section({
    url: url.optional().describe('The address that people open, with its context path if it has one.'),
    assigneeField: z.string().min(1).default('Assignee').describe('The custom field that holds the assignee.'),
    stateField: z.string().min(1).default('State').describe('The custom field that `states` moves.'),
    botLogin: person
      .optional()
      .describe("The bot's login, for `work` under an agent's own token. Default: the token's."),
    timeout: duration('30s').describe('The deadline for one request.'),
    sweepQuery: z
      .string()
      .includes('HOURS', 'keep the word HOURS, which stands for how far back to look')
      .default('updated: {minus HOURSh} .. * sort by: created asc')
      .describe('How the sweep searches for changed issues; `HOURS` becomes a number.'),
  }),
  model,
  budget: section({
    dailyUsd: z.number().min(0).default(5).describe('The most that the service spends in a UTC day.'),
    callsPerIssue: z.int().min(1).default(20).describe('The most model calls for one issue in a UTC day.'),
  }),
  language: language.prefault('en').describe('The language of people who are not listed in `members`.'),
  members: mapOf(
    login,
    section({
      role: z.string().default('').describe('What this person knows and decides; the model picks addressees by it.'),
      language: language.optional().describe('The language to write to them in. Default: `language`.'),
    }),
    withoutAt,
  ),
  ignoreAuthors: z.array(person).default([]).describe('Logins of other bots, whose comments and files do not count.'),
  agents: mapOf(z.string().min(1), agent, String).optional(),
  projects: mapOf(projectKey, project, (key) => key.toUpperCase()),
  questions: section({
    minRisk: z.number().min(0).max(100).default(25).describe('A point is asked about from this risk of rework up.'),
    assumeFrom: z
      .number()
      .min(0)
      .max(100)
      .default(10)
      .describe('From this risk up to `minRisk`, a point is stated as an assumption.'),
    perPerson: z
      .int()
      .min(1)
      .default(5)
      .describe('The most open questions that a bulk edit of old issues puts to one person.'),
    max: z.int().min(0).default(5).describe('The most questions on an issue before the lead is called in.'),
  }),
  timing: section({
    settle: duration('500ms', 0).describe('How long a model call waits for a burst of edits to end.'),
    sweep: durationOrOff('5m').describe('How often to search for changes whose webhook was lost.'),
    remindAfter: durationOrOff('2d').describe('Weekday time before a reminder, and again before the lead is told.'),
  }),
  vault: vault.optional(),
})

export type Config = z.output<typeof configSchema>
export type AgentConfig = z.output<typeof agent>
export type ModelConfig = Config['model']
export type ProjectConfig = z.output<typeof project>
export type RepositoryConfig = ProjectConfig['repository'][number]
