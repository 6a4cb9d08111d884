import { z } from 'zod'
import { duration, section } from './values.ts'

/** As git tells them apart: a URL, or the short form `host:path`, has a colon before any slash. */
export const isLocalPath = (url: string): boolean => !/^[^/]*:/.test(url)

/** A password before the host, or a token of GitHub, GitLab or Gitea in the place of the user. */
export const holdsCredentials = (url: string): boolean =>
  /^[\w+]+:\/\/([^/:]*:[^/]*|(gh[pousr]_|github_pat_|glpat-)[^/]*|[0-9a-f]{40})@/.test(url)

export const CREDENTIALS_HINT = 'leave the password or token out of the URL, and set the secret GIT_TOKEN'

export const DEFAULT_TOKENS = 8000

export const repository = section({
  url: z
    .string()
    .trim()
    .min(1)
    .refine((url) => !holdsCredentials(url), CREDENTIALS_HINT)
    .describe('A path, which starts at this file, or any git URL. The secret `GIT_TOKEN` logs in over HTTPS.'),
  branch: z.string().trim().min(1).optional().describe("The branch to read. Default: the repository's own."),
  exclude: z.array(z.string().min(1)).default([]).describe('Globs of files that are never read.'),
  tokens: z
    .int()
    .min(1)
    .default(DEFAULT_TOKENS)
    .describe('How much code the first request holds; each `look` may add half as much.'),
  refresh: duration('5m').describe('The least time between two fetches.'),
})

export type RepositoryConfig = z.infer<typeof repository>
