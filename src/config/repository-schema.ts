import { z } from 'zod'
import { duration, section } from './values.ts'

export const repository = section({
  url: z.string().trim().min(1).describe('A path or any git URL. The secret `GIT_TOKEN` logs in over HTTPS.'),
  branch: z.string().trim().min(1).optional().describe("The branch to read. Default: the repository's own."),
  exclude: z.array(z.string().min(1)).default([]).describe('Globs of files that are never read.'),
  tokens: z
    .int()
    .min(1)
    .default(8000)
    .describe('How much code the first request holds; each `look` may add half as much.'),
  refresh: duration('5m').describe('The least time between two fetches.'),
})
