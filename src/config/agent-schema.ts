import { z } from 'zod'
import { duration, person, projectKey, section } from './values.ts'

const shellCommands = z.array(z.string().min(1))

export const agent = section({
  skills: z.string().default('').describe('What the agent can do, in words. The model judges feasibility by it.'),
  available: z.boolean().default(true).describe('Whether it takes work now.'),
  login: person.optional().describe("Its YouTrack login. Default: the bot's own account."),
  projects: z.array(projectKey.toUpperCase()).optional().describe('The projects that it works on. Default: all.'),
  command: z
    .array(z.string())
    .min(1)
    .optional()
    .describe('The agent CLI and its arguments; the prompt goes to standard input. Absent: the `llm` executor.'),
  env: z
    .array(z.string())
    .default([])
    .describe('Environment variables passed on to the command, `setup` and the checks.'),
  timeout: duration('30m').describe('The deadline for one task, and for each shell command.'),
  verify: shellCommands.default([]).describe('Shell commands that must exit 0 after the last task.'),
  checks: z
    .record(z.string(), z.string().min(1))
    .default({})
    .describe(
      'More shell commands, by name. A plan picks those that its work calls for, and they run beside `verify`.',
    ),
  base: z
    .string()
    .regex(/^[^-\s]\S*$/, 'must be the name of a branch')
    .optional()
    .describe("The branch that work starts from. Default: the remote's default branch, else main or master."),
  setup: shellCommands
    .optional()
    .describe(
      "Shell commands that prepare each new worktree. Default: the install that the project's lock file calls for.",
    ),
  deliver: shellCommands
    .default([])
    .describe(
      'Shell commands that publish finished work, such as a push. They get BRANCH, BASE, ISSUE_ID, TITLE and BODY_FILE.',
    ),
  parallel: z.int().min(1).max(32).default(1).describe('How many issues `work` takes at once.'),
  approvePlan: z.boolean().default(false).describe("Whether the project's lead must approve each plan first."),
})
