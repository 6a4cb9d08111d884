import { createHash, timingSafeEqual } from 'node:crypto'
import type { FastifyRequest } from 'fastify'

/** How the OpenAPI document marks the routes that take `ADMIN_TOKEN`. */
export const ADMIN_SECURITY = [{ adminToken: [] }]

const digest = (text: string) => createHash('sha256').update(text).digest()

/** Compares digests, so that neither the token nor its length shows in the time taken. */
export const matches = (given: unknown, token: string): boolean =>
  typeof given === 'string' && timingSafeEqual(digest(given), digest(token))

export const bearerOf = ({ headers }: FastifyRequest): string | undefined =>
  /^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1]

/** What was typed into a browser's password box; the user name does not matter. */
export function passwordOf({ headers }: FastifyRequest): string | undefined {
  const encoded = /^basic +(.+)$/i.exec(headers.authorization ?? '')?.[1]
  return (
    encoded &&
    Buffer.from(encoded, 'base64')
      .toString()
      .replace(/^[^:]*:/, '')
  )
}
