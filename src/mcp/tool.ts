import type { ToolAnnotations } from '@modelcontextprotocol/server'
import { z } from 'zod'
import type { TrackerAccess } from '../app/issue-state.ts'
import type { PreviewTools } from '../app/preview.ts'
import type { Model } from '../model/client.ts'
import type { Meter } from '../model/cost.ts'
import { ISSUE_ID } from '../youtrack/ids.ts'

/** What the tools work with. */
export type Connections = PreviewTools & TrackerAccess & { model: Model; meter: Meter; hasBotLogin: boolean }

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string
  title: string
  description: string
  annotations: ToolAnnotations
  inputSchema: Input
  outputSchema: Output
  /** The agent is shown the message of an error that this throws. */
  run(input: z.output<Input>, connections: Connections, signal: AbortSignal): Promise<z.input<Output>>
}

/** Only infers the types of `run` from the schemas. */
export const defineTool = <Input extends z.ZodObject, Output extends z.ZodObject>(tool: Tool<Input, Output>) => tool

/** A check and not a `pattern`, since a client may not understand the pattern's Unicode classes. */
export const IssueId = z
  .string()
  .trim()
  .refine((id) => ISSUE_ID.test(id), 'Give an issue id, such as DEMO-7.')
  .describe('The id of the issue, such as DEMO-7.')

/** Under a person's token, the bot's verdicts count only if the config names the bot. */
export function botLoginHint({ settings, hasBotLogin }: Connections): string | null {
  if (hasBotLogin) return null
  return `The token's account, ${settings.bot}, is taken for the triage bot. If it is not, set youtrack.botLogin in the config.`
}

export const urlOf = ({ youtrack }: TrackerAccess, key: string): string =>
  `${youtrack.url}/issue/${encodeURIComponent(key)}`
