import type { FastifyReply } from 'fastify'
import { z } from 'zod'
import type { Queue } from '../store/queue.ts'
import { cachedBacklog } from '../store/queue-timing.ts'
import { bearerOf, matches } from './auth.ts'
import type { Reads } from './reads.ts'
import { IssueId, Refusal, type Routes } from './types.ts'

/** Far more than a real burst. The sweep finds any issue that was turned away. */
const MAX_BACKLOG = 10_000
const RETRY_AFTER_SECONDS = 60

const Payload = z
  .looseObject({
    issueId: IssueId.optional(),
    id: z.unknown().optional().describe('As the Webhook Triggers app sends it.'),
  })
  .refine(({ issueId, id }) => IssueId.safeParse(issueId ?? id).success, 'must hold an issueId, such as DEMO-7')

const response = {
  202: z.object({ issueId: z.string() }).describe('The job is stored.'),
  400: Refusal.describe('A bad id.'),
  401: Refusal.describe('A missing or wrong WEBHOOK_TOKEN.'),
  503: Refusal.describe('The queue is full, or cannot be written.'),
}
const security = ['bearer', 'youtrackToken'].map((scheme) => ({ [scheme]: [] }))
const about = { summary: 'Ask for a look at an issue', security, response }

export const webhookRoutes: Routes = async (app, { config, secrets, queue, reads, metrics }) => {
  const isQueueFull = queueLimit(queue, reads)

  app.addHook('onRequest', async (request, reply) => {
    const token = secrets.get('WEBHOOK_TOKEN')
    const given = [bearerOf(request), request.headers['x-youtrack-token']]
    if (token ? given.some((each) => matches(each, token)) : config.server.openWebhook) return
    const masked = ' It was the word "secret", which some YouTrack versions send in place of a secret setting.'
    request.log.warn(`A webhook had a missing or wrong token.${given.includes('secret') ? masked : ''}`)
    return reply.code(401).send({ message: 'Send WEBHOOK_TOKEN as a bearer token, or in X-YouTrack-Token.' })
  })
  app.addHook('onResponse', async (_request, reply) => metrics.countWebhook(reply.statusCode))

  async function accept(id: string, reply: FastifyReply) {
    if (await isQueueFull()) {
      const message = `More than ${MAX_BACKLOG} issues are waiting. Try again later.`
      return reply.code(503).header('retry-after', RETRY_AFTER_SECONDS).send({ message })
    }
    const key = id.trim().toUpperCase()
    await queue.push({ key, cause: 'webhook', askedAt: Date.now() })
    // Not awaited, since the tables' thread may be busy with a job. If it fails, the job merely waits its turn.
    markIfUrgent(queue, reads, key).catch(() => {})
    return reply.code(202).send({ issueId: key })
  }

  app.post('/triage', { schema: { ...about, body: Payload } }, ({ body }, reply) =>
    accept(String(body.issueId ?? body.id), reply),
  )

  await app.register(async (bare) => {
    // Here the body says nothing, so any is fine: senders often name a type and then send none.
    bare.removeAllContentTypeParsers()
    bare.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, _body, done) => done(null))
    bare.post<{ Params: { issueId: string } }>(
      '/triage/:issueId',
      { schema: { ...about, params: z.object({ issueId: IssueId }) } },
      ({ params }, reply) => accept(params.issueId, reply),
    )
  })
}

async function markIfUrgent(queue: Queue, reads: Reads, key: string): Promise<void> {
  if (await reads.isUrgent(key)) await queue.markUrgent(key)
}

/** Returns a test of whether too many issues wait. */
function queueLimit(queue: Queue, reads: Reads): () => Promise<boolean> {
  // While YouTrack is down, ids wait in timers, which the queue does not count.
  const countUnconfirmed = cachedBacklog(() => reads.countUnconfirmed().catch(() => 0))
  let lastUnconfirmed = 0
  return async () => {
    const backlog = await queue.backlog()
    // The last count is good enough to accept a webhook, so that only a refusal waits for the tables' thread.
    const counted = countUnconfirmed().then((count) => {
      lastUnconfirmed = count
    })
    if (backlog + lastUnconfirmed >= MAX_BACKLOG) await counted
    return backlog + lastUnconfirmed >= MAX_BACKLOG
  }
}
