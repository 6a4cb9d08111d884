import { z } from 'zod'
import { DEFAULT_MODEL, DEFAULT_PRICE, knownModel } from './known-models.ts'
import {
  duration,
  durationOrOff,
  language,
  login,
  lowerCased,
  mapOf,
  person,
  section,
  url,
  withoutAt,
} from './values.ts'

const projectKey = z.string().min(1)
const usdPerMillion = z.number().min(0).optional()

const agent = section({
  skills: z.string().default('').describe('What the agent can do, in words. The model judges feasibility by it.'),
  available: z.boolean().default(true).describe('Whether it takes work now.'),
  login: person.optional().describe("Its YouTrack login. Default: the bot's own account."),
  projects: z.array(projectKey.toUpperCase()).optional().describe('The projects that it works on. Default: all.'),
  command: z
    .array(z.string())
    .min(1)
    .optional()
    .describe('The agent CLI and its arguments; the prompt goes to standard input. Absent: the `llm` executor.'),
  env: z.array(z.string()).default([]).describe('Environment variables passed on to the command and the checks.'),
  timeout: duration('30m').describe('The deadline for one task, and for one check.'),
  verify: z.array(z.string().min(1)).default([]).describe('Shell commands that must exit 0 after the last task.'),
})

const project = section({
  triage: lowerCased(z.enum(['assigned-to-agent', 'all', 'off']))
    .prefault('assigned-to-agent')
    .describe('Which unresolved issues are triaged.'),
  lead: person.optional().describe("Who hears of blocked issues. Default: the project's owner in YouTrack."),
  notes: z.string().optional().describe('A glossary or conventions, shown to the model with each issue.'),
  notesFile: z.string().optional().describe('A file with more such notes.'),
})

type Price = { input: number; cached?: number | undefined; output: number }

/** A dearer model counted at the default price would pass the budget many times over. */
function priceOf(name: string, given: Partial<Price>): Price {
  const { input, cached, output }: Price = knownModel(name)?.price ?? DEFAULT_PRICE
  return { input, output, ...(given.input === undefined && { cached }), ...given }
}

export const configSchema = section({
  server: section({
    host: z.string().min(1).default('127.0.0.1').describe('The address to listen on. `--host` overrides it.'),
    port: z.int().min(0).max(65535).default(8080).describe('The port to listen on.'),
    openWebhook: z.boolean().default(false).describe('Take webhooks from anyone when no `WEBHOOK_TOKEN` is set.'),
  }),
  dataDir: z.string().min(1).default('./data').describe('Holds the embedded database. `--data-dir` overrides it.'),
  concurrency: z.int().min(1).max(256).default(16).describe('How many issues one instance has at the model at once.'),
  keepDays: z.int().min(1).default(90).describe('How many days of run records and ledger lines are kept.'),
  logLevel: lowerCased(z.enum(['debug', 'info', 'warn', 'error', 'silent']))
    .prefault('info')
    .describe('The least level that is logged.'),
  youtrack: section({
    url: url.optional().describe('The address that people open, with its context path if it has one.'),
    assigneeField: z.string().min(1).default('Assignee').describe('The custom field that holds the assignee.'),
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
  model: section({
    provider: lowerCased(z.enum(['openai', 'deepseek', 'ollama', 'openrouter', 'compatible']))
      .prefault('openai')
      .describe('Which dialect of Chat Completions to speak.'),
    name: z.string().min(1).default(DEFAULT_MODEL).describe("The model's name at the provider."),
    baseUrl: url.optional().describe("The API's address. Default: the provider's own; `compatible` has none."),
    maxInputTokens: z
      .int()
      .min(1)
      .optional()
      .describe('The most that one request may hold. Default: 60000; `ollama` has none, since it cuts silently.'),
    maxOutputTokens: z.int().min(1).default(6000).describe('The limit of a reply, reasoning included.'),
    reasoningEffort: lowerCased(z.enum(['none', 'low', 'medium', 'high', 'xhigh']))
      .optional()
      .describe("Sent as `reasoning_effort`. Default: the model's own."),
    images: z.boolean().default(true).describe('Set to false for a model without vision; images are then unread.'),
    timeout: duration('120s').describe('The deadline for one call.'),
    price: section({
      input: usdPerMillion.describe("USD per million input tokens. Default: a known model's list price, else 0.10."),
      cached: usdPerMillion.describe(
        "USD per million cached input tokens. Default: a known model's list price, or the input price if that is set.",
      ),
      output: usdPerMillion.describe("USD per million output tokens. Default: a known model's list price, else 0.50."),
    }),
  }).transform(({ price, ...model }) => ({ ...model, price: priceOf(model.name, price) })),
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
    max: z.int().min(0).default(5).describe('The most questions on an issue before the lead is called in.'),
  }),
  timing: section({
    settle: duration('500ms', 0).describe('How long a model call waits for a burst of edits to end.'),
    sweep: durationOrOff('5m').describe('How often to search for changes whose webhook was lost.'),
    remindAfter: durationOrOff('2d').describe('Weekday time before a reminder, and again before the lead is told.'),
  }),
  vault: section({
    url: url.describe("Vault's address."),
    secret: z
      .string()
      .regex(/^[^/]+\/.+/, 'write mount/path, such as secret/issue-triage')
      .default('secret/issue-triage')
      .describe('The KV v2 secret, as `mount/path`.'),
    auth: lowerCased(z.enum(['token', 'approle', 'kubernetes']))
      .prefault('token')
      .describe('How to log in.'),
    authMount: z.string().min(1).optional().describe("Where the login method is mounted. Default: the method's name."),
    role: z.string().min(1).optional().describe('The Vault role, for `kubernetes`.'),
    jwtFile: z
      .string()
      .default('/var/run/secrets/kubernetes.io/serviceaccount/token')
      .describe("The pod's service-account token, for `kubernetes`."),
    namespace: z.string().min(1).optional().describe('The Vault Enterprise namespace.'),
    refresh: duration('5m').describe('How often the secret is read again.'),
  }).optional(),
})

export type Config = z.output<typeof configSchema>
export type AgentConfig = z.output<typeof agent>
export type ModelConfig = Config['model']
