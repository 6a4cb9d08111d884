import { z } from 'zod'
import { duration, person, projectKey, section } from './values.ts'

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
  env: z.array(z.string()).default([]).describe('Environment variables passed on to the command and the checks.'),
  timeout: duration('30m').describe('The deadline for one task, and for one check.'),
  verify: z.array(z.string().min(1)).default([]).describe('Shell commands that must exit 0 after the last task.'),
})
