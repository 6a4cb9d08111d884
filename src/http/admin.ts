import { z } from 'zod'
import { statusOf } from '../app/status.ts'
import { bearerOf, matches, passwordOf } from './auth.ts'
import { dashboardRoutes } from './dashboard.ts'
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

/** The routes that show issue text. With no `ADMIN_TOKEN` they do not exist. */
export const adminRoutes: Routes = async (app, { config, secrets, store, metrics }) => {
  app.addHook('onRequest', async (request, reply) => {
    const token = secrets.get('ADMIN_TOKEN')
    if (!token) return reply.code(404).send({ message: 'Not found. Set ADMIN_TOKEN to turn this route on.' })
    reply.header('cache-control', 'no-store')
    if (matches(bearerOf(request) ?? passwordOf(request), token)) return
    reply.header('www-authenticate', 'Basic realm="issue-triage", charset="UTF-8"')
    return reply.code(401).send({ message: 'Send ADMIN_TOKEN as a bearer token, or as the password.' })
  })
  await app.register(dashboardRoutes, { config, secrets, store, metrics })

  const schema = {
    summary: 'Where an issue stands',
    security: [{ bearer: [] }],
    params: z.object({ issueId: IssueId }),
    response: { 200: IssueStatus, 401: Refusal, 404: Refusal.describe('Never seen.') },
  }
  app.get('/issues/:issueId', { schema }, async ({ params }, reply) => {
    const status = await statusOf(store, params.issueId)
    return status ?? reply.code(404).send({ message: `No webhook has named ${params.issueId}.` })
  })
}
