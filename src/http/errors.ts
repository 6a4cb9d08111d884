// A program gets an error as JSON, and a browser as a page with a way back.
import { STATUS_CODES } from 'node:http'
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify'
import { Fault } from '../lib/errors.ts'
import { ISSUE_ID } from '../youtrack/ids.ts'
import { pathOf, type SendPage, wantsPage } from './pages.ts'

const TITLES: Record<number, string> = {
  400: 'This address has a mistake',
  401: 'The password is missing or wrong',
  404: 'There is nothing here',
}

/** Thrown by a route to turn a request down. */
export class HttpError extends Error {
  readonly statusCode: number

  constructor(statusCode: number, message: string) {
    super(message)
    this.statusCode = statusCode
  }
}

export function errorHandlers(sendPage: SendPage) {
  function sendErrorPage(reply: FastifyReply, status: number, view: object) {
    const title = TITLES[status] ?? STATUS_CODES[status] ?? 'Error'
    return sendPage(reply.code(status), { template: 'error', title, view: { ...view, needsPassword: status === 401 } })
  }

  function sendError(reply: FastifyReply, status: number, message: string) {
    if (!wantsPage(reply.request)) return reply.code(status).send({ message })
    return sendErrorPage(reply, status, { message: message.replace(/\b(querystring|params)\//g, '') })
  }

  return {
    onError(error: FastifyError, request: FastifyRequest, reply: FastifyReply) {
      if (error.statusCode && error.statusCode < 500) return sendError(reply, error.statusCode, error.message)
      request.log.error({ stack: error.stack }, 'A request failed.')
      return sendError(reply, error instanceof Fault ? 503 : 500, 'The service has trouble; see its log.')
    },

    onNotFound(request: FastifyRequest, reply: FastifyReply) {
      const path = pathOf(request)
      const message = `There is no route ${request.method} ${path}.`
      if (!wantsPage(request)) return reply.code(404).send({ message, error: STATUS_CODES[404], statusCode: 404 })
      // People guess that an issue's page is at /DEMO-1 or /issue/DEMO-1.
      const issueId = decodeURIComponent(path)
        .split('/')
        .find((part) => ISSUE_ID.test(part))
      return sendErrorPage(reply, 404, { message, issueId })
    },
  }
}
