import swagger from '@fastify/swagger'
import Fastify, { type FastifyBaseLogger, type FastifyError, LogController } from 'fastify'
import { jsonSchemaTransform, serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod'
import { Fault } from '../lib/errors.ts'
import { packageFile, readText } from '../lib/files.ts'
import { adminRoutes } from './admin.ts'
import { probeRoutes } from './probes.ts'
import type { ServerParts } from './types.ts'
import { webhookRoutes } from './webhook.ts'

/** A Webhook Triggers payload holds the description twice, old and new. */
const MAX_BODY_BYTES = 5 * 1024 * 1024
const REQUEST_TIMEOUT_MS = 30_000
/** Node's own limit on a request line, so that an overlong id gets our 400 and not the router's 404. */
const MAX_PATH_CHARACTERS = 16_384

export async function createServer(parts: ServerParts, log: FastifyBaseLogger) {
  const app = Fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: MAX_PATH_CHARACTERS, ignoreTrailingSlash: true },
  })
  app.setValidatorCompiler(validatorCompiler)
  app.setSerializerCompiler(serializerCompiler)
  app.setErrorHandler((error: FastifyError, request, reply) => {
    if (error.statusCode && error.statusCode < 500) return reply.code(error.statusCode).send({ message: error.message })
    request.log.error({ stack: error.stack }, 'A request failed.')
    return reply.code(error instanceof Fault ? 503 : 500).send({ message: 'The service has trouble; see its log.' })
  })

  const { name: title, description, version } = JSON.parse(readText(packageFile('package.json')))
  const securitySchemes = {
    bearer: { type: 'http', scheme: 'bearer' },
    youtrackToken: { type: 'apiKey', in: 'header', name: 'X-YouTrack-Token' },
  } as const
  await app.register(swagger, {
    openapi: { info: { title, description, version }, components: { securitySchemes } },
    transform: jsonSchemaTransform,
  })
  for (const routes of [webhookRoutes, adminRoutes, probeRoutes]) await app.register(routes, parts)
  return app
}
