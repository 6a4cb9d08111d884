import Fastify, { type FastifyBaseLogger, LogController } from 'fastify'
import { serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod'
import { adminRoutes } from './admin.ts'
import { addDocs } from './docs.ts'
import { errorHandlers } from './errors.ts'
import { createPageSender } from './pages.ts'
import { probeRoutes } from './probes.ts'
import type { ServerParts } from './types.ts'
import { webhookRoutes } from './webhook.ts'

/** A Webhook Triggers payload holds the description twice, old and new. */
const MAX_BODY_BYTES = 5 * 1024 * 1024
const REQUEST_TIMEOUT_MS = 30_000
/** Node's own limit on a request line, so that an overlong id gets our 400 and not the router's 404. */
const MAX_PATH_CHARACTERS = 16_384

export async function createServer(parts: ServerParts, log: FastifyBaseLogger) {
  const sendPage = createPageSender(parts.secrets.redact)
  const { onError, onNotFound } = errorHandlers(sendPage)
  const app = Fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: MAX_PATH_CHARACTERS, ignoreTrailingSlash: true },
    frameworkErrors: onError,
  })
  app.setValidatorCompiler(validatorCompiler)
  app.setSerializerCompiler(serializerCompiler)
  app.setErrorHandler(onError)
  app.setNotFoundHandler(onNotFound)

  await addDocs(app, sendPage)
  await app.register(webhookRoutes, parts)
  await app.register(adminRoutes, { ...parts, sendPage })
  await app.register(probeRoutes, parts)
  return app
}
