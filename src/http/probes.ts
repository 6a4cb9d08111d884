import { z } from 'zod'
import { Refusal, type Routes, type ServerParts } from './types.ts'

const Fine = z.object({ status: z.literal('ok') })

/** Open to anyone, so they hold no issue text. */
export const probeRoutes: Routes<ServerParts> = async (app, { metrics, isStorageWorking }) => {
  app.get('/healthz', { schema: { summary: 'The process is alive', response: { 200: Fine } } }, () => ({
    status: 'ok' as const,
  }))

  // Webhooks are still worth taking while YouTrack or the model is down, so only storage counts.
  const ready = { summary: 'Webhooks can be stored', response: { 200: Fine, 503: Refusal } }
  app.get('/readyz', { schema: ready }, async (_request, reply) => {
    if (await isStorageWorking()) return { status: 'ok' as const }
    return reply.code(503).send({ message: 'The queue or the database cannot be written. The log says why.' })
  })

  app.get('/metrics', { schema: { summary: 'Prometheus metrics' } }, async (_request, reply) => {
    const { type, text } = await metrics.page()
    return reply.type(type).send(text)
  })
}
