// The OpenAPI document, and a page that is drawn from it.
import swagger from '@fastify/swagger'
import type { FastifyInstance } from 'fastify'
import { jsonSchemaTransform } from 'fastify-type-provider-zod'
import { packageFile, readText } from '../lib/files.ts'
import { type Page, type SendPage, wantsPage } from './pages.ts'

const SECURITY_SCHEMES = {
  bearer: { type: 'http', scheme: 'bearer', description: 'WEBHOOK_TOKEN, as a bearer token' },
  youtrackToken: { type: 'apiKey', in: 'header', name: 'X-YouTrack-Token', description: 'WEBHOOK_TOKEN' },
  adminToken: { type: 'http', scheme: 'bearer', description: 'ADMIN_TOKEN, as a bearer token' },
} as const

/** The page's sections, by the first security scheme of their routes. */
const GROUPS = [
  { scheme: 'bearer', heading: 'Webhooks', token: 'WEBHOOK_TOKEN', sentAs: 'a bearer token, or in X-YouTrack-Token' },
  { scheme: 'adminToken', heading: 'Issues', token: 'ADMIN_TOKEN', sentAs: 'a bearer token, or a browser’s password' },
  { scheme: undefined, heading: 'Open to anyone', token: null },
]
/** What @fastify/swagger says of a reply that has no description. */
const UNDESCRIBED = 'Default Response'

/** As much of an OpenAPI operation as the page shows. */
interface Operation {
  summary: string
  security?: object[]
  parameters?: { name: string; in: string; required: boolean; description?: string; schema: { enum?: string[] } }[]
  requestBody?: object
  responses: Record<string, { description: string }>
}

type Paths = Record<string, Record<string, Operation>>

function routeView(method: string, path: string, operation: Operation) {
  const { summary, security, parameters = [], requestBody, responses } = operation
  return {
    method: method.toUpperCase(),
    path,
    summary,
    scheme: Object.keys(security?.[0] ?? {})[0],
    parameters: parameters.map(({ schema, ...parameter }) => ({ ...parameter, choices: schema.enum?.join(', ') })),
    hasBody: requestBody !== undefined,
    replies: Object.entries(responses).map(([status, { description }]) => ({
      status,
      meaning: description === UNDESCRIBED ? null : description,
    })),
  }
}

function docsPage(paths: Paths, version: string): Page {
  const routes = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => routeView(method, path, operation)),
  )
  const groups = GROUPS.map((group) => ({ ...group, routes: routes.filter(({ scheme }) => scheme === group.scheme) }))
  return { template: 'docs', title: 'HTTP routes', view: { groups, version } }
}

/** Call it before any route is added, since the document lists only later ones. */
export async function addDocs(app: FastifyInstance, sendPage: SendPage): Promise<void> {
  const { name: title, description, version } = JSON.parse(readText(packageFile('package.json')))
  await app.register(swagger, {
    openapi: { info: { title, description, version }, components: { securitySchemes: SECURITY_SCHEMES } },
    transform: jsonSchemaTransform,
  })
  app.get('/docs/json', { schema: { summary: 'The OpenAPI document' } }, () => app.swagger())

  const summary = 'A page of these routes; the OpenAPI document if Accept does not name text/html'
  app.get('/docs', { schema: { summary } }, (request, reply) => {
    const document = app.swagger()
    reply.header('vary', 'accept')
    return wantsPage(request) ? sendPage(reply, docsPage(document.paths as Paths, version)) : reply.send(document)
  })
}
