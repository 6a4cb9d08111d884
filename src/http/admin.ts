import { z } from 'zod'
import { ADMIN_SECURITY, bearerOf, matches, passwordOf } from './auth.ts'
import { dashboardRoutes } from './dashboard.ts'
import { HttpError } from './errors.ts'
import type { SendPage } from './pages.ts'
import { IssueId, Refusal, type Routes } from './types.ts'

const IssueStatus = z.object({
  issueId: z.string(),
  status: z.enum(['queued', 'ignored', 'waiting', 'blocked', 'ready', 'paused', 'failed']),
  reason: z.string(),
  questions: z
    .array(z.object({ number: z.number(), addressee: z.string(), question: z.string() }))
    .describe('Undecided.'),
  unread: z.array(z.string()).describe('Files that the model was not shown.'),
  leftOut: z.number().describe('How many comments, files and linked issues were restricted or in another project.'),
})

const schema = {
  summary: 'Where an issue stands',
  security: ADMIN_SECURITY,
  params: z.object({ issueId: IssueId.describe('Such as DEMO-7 or 2-17.') }),
  response: {
    200: IssueStatus.describe('Its status, the reason, and its undecided questions.'),
    401: Refusal.describe('A missing or wrong ADMIN_TOKEN.'),
    404: Refusal.describe('Never seen.'),
  },
}

/** The routes that show issue text. With no `ADMIN_TOKEN` they do not exist. */
export const adminRoutes: Routes<{ sendPage: SendPage }> = async (app, parts) => {
  const { secrets, reads } = parts
  app.addHook('onRequest', async (request, reply) => {
    const token = secrets.get('ADMIN_TOKEN')
    if (!token) throw new HttpError(404, 'Not found. Set ADMIN_TOKEN to turn this route on.')
    reply.header('cache-control', 'no-store')
    if (matches(bearerOf(request) ?? passwordOf(request), token)) return
    reply.header('www-authenticate', 'Basic realm="issue-triage", charset="UTF-8"')
    throw new HttpError(401, 'Send ADMIN_TOKEN as a bearer token, or as the password.')
  })
  await app.register(dashboardRoutes, parts)

  app.get('/issues/:issueId', { schema }, async ({ params }) => {
    const status = await reads.statusOf(params.issueId)
    if (!status) throw new HttpError(404, `No webhook has named ${params.issueId}.`)
    return status
  })
}
