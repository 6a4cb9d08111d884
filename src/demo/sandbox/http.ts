import { setTimeout as sleep } from 'node:timers/promises'
import Fastify, { type FastifyInstance, type FastifyReply } from 'fastify'

/** A string or bytes go out as they are, and any other body as JSON. */
export interface Answer {
  status: number
  body?: unknown
  headers?: Record<string, string>
}

/** What a client meets: an answer, silence, or a closed connection. */
export type Outcome = Answer | { hang: true } | { drop: true }

const MAX_BODY_BYTES = 512 * 1024 * 1024

export function createServer(): FastifyInstance {
  const server = Fastify({ bodyLimit: MAX_BODY_BYTES, forceCloseConnections: true })
  // Fastify's own parser refuses an empty body, which clients send with DELETE.
  server.addContentTypeParser('application/json', { parseAs: 'string' }, (_request, text, done) => {
    try {
      done(null, JSON.parse(String(text)))
    } catch {
      done(null, text || undefined)
    }
  })
  return server
}

/** Listens on a free loopback port, and returns the origin. */
export const listen = (server: FastifyInstance): Promise<string> => server.listen({ host: '127.0.0.1', port: 0 })

/** A pending delay must not keep the process alive once the server has closed. */
export async function delay(ms: number): Promise<void> {
  if (ms > 0) await sleep(ms, undefined, { ref: false })
}

export function deliver(reply: FastifyReply, outcome: Outcome): FastifyReply {
  if ('status' in outcome) {
    const { status, headers = {}, body } = outcome
    if (typeof body === 'string') reply.type('text/html')
    return reply.code(status).headers(headers).send(body)
  }
  reply.hijack()
  if ('drop' in outcome) reply.raw.destroy()
  return reply
}
