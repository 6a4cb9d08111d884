import type { z } from 'zod'

/** A picture that is ready to send. */
export interface Image {
  dataUrl: string
  width: number
  height: number
}

export type Part = string | Image

export interface Prompt<Reply> {
  /** Names the reply's schema, and the provider's cache. */
  name: string
  system: string
  /** Text that many calls share, such as the team. It ends the prefix that providers cache. */
  stable?: string
  content: Part[]
  /** Must suit strict mode: no bare `optional`, records or transforms. */
  schema: z.ZodType<Reply>
  /** What is wrong with a well-formed reply, in words for the model. Any fault earns one repair call. */
  faults?: (reply: Reply) => string[] | Promise<string[]>
}
