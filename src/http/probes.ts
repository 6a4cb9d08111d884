import { z } from 'zod'
import { Refusal, type Routes } from './types.ts'

const Fine = z.object({ status: z.literal('ok') })

/** Open to anyone, so they hold no issue text. */
export const probeRoutes: Routes = async (app, { store, metrics }) => {
  app.get('/healthz', { schema: { summary: 'The process is alive', response: { 200: Fine } } }, () => ({
    status: 'ok' as const,
  }))

  // Webhooks are still worth taking while YouTrack or the model is down, so only the queue counts.
  const ready = { summary: 'Webhooks can be stored', response: { 200: Fine, 503: Refusal } }
  app.get('/readyz', { schema: ready }, async () => {
    await store.queue.backlog()
    return { status: 'ok' as const }
  })

  app.get('/metrics', { schema: { summary: 'Prometheus metrics' } }, async (_request, reply) => {
    const { type, text } = await metrics.page()
    return reply.type(type).send(text)
  })
}
