import { randomUUID } from 'node:crypto'
import type { FastifyReply, FastifyRequest } from 'fastify'
import type { SandboxIssue } from './entities.ts'
import { parseFields, select } from './fields.ts'
import { type Answer, createServer, delay, deliver, listen, type Outcome } from './http.ts'
import { addIssuePage } from './issue-page.ts'
import { found, Refusal } from './tracker-errors.ts'
import { CONTEXT_PATH, createJson } from './tracker-json.ts'
import { type Query, ROUTES, type Route, type RouteContext } from './tracker-routes.ts'
import { BOT, createState, type TrackerState } from './tracker-state.ts'

export type { SandboxAttachment, SandboxComment, SandboxIssue } from './entities.ts'

export interface TrackerRequest {
  method: string
  /** With the context path, and without the query. */
  path: string
  query: Query
  body: unknown
  at: number
}

/** With `after`, the request takes effect and only its reply goes wrong. */
export type TrackerFault = Outcome & { after?: boolean }

export type Tracker = Awaited<ReturnType<typeof startTracker>>

type Incoming = FastifyRequest<{ Params: RouteContext['params']; Querystring: Query }>

const API = `${CONTEXT_PATH}/api`
const WEB_PAGE: Answer = { status: 200, body: '<!doctype html><title>YouTrack</title>' }

/** Starts a stand-in for YouTrack's REST API on loopback. */
export async function startTracker({ latencyMs = 0, token = 'perm-sandbox-tracker-token' } = {}) {
  const server = createServer()
  const state = createState((issue, byLogin): void => tracker.onChange?.(issue, byLogin))
  const botId = state.actions.user(BOT).id
  const userIdsByToken = new Map<string, string>()

  const tracker = {
    url: '',
    token,
    bot: BOT,
    tags: state.tags,
    issues: state.issues,
    findIssue: state.findIssue,
    requests: [] as TrackerRequest[],
    onChange: undefined as ((issue: SandboxIssue, byLogin: string | null) => void) | undefined,
    fault: undefined as
      | ((request: TrackerRequest) => TrackerFault | undefined | Promise<TrackerFault | undefined>)
      | undefined,
    ...state.actions,
    tokenFor(login: string): string {
      const issued = `perm-${randomUUID()}`
      userIdsByToken.set(issued, state.actions.user(login).id)
      return issued
    },
    close: (): Promise<void> => server.close(),
  }

  function authenticate({ headers, routeOptions }: Incoming): string {
    // Without a token a call runs as guest, who may see nothing here.
    if (!headers.authorization && routeOptions.url === `${API}/users/me`) return 'guest'
    const given = headers.authorization?.match(/^Bearer (.+)$/)?.[1] ?? ''
    const userId = given === tracker.token ? botId : userIdsByToken.get(given)
    const account = userId && state.findUser(userId)
    if (!account) throw new Refusal(401, 'The token is not valid')
    return account.login
  }

  function callRoute(route: Route, request: Incoming): Answer {
    const { params, query, body } = request
    const login = authenticate(request)
    const selection = parseFields(query.fields)
    const result = route({ state, json: createJson(state, login), login, params, query, body })
    return { status: 200, body: select(result, selection) }
  }

  /** Every request is recorded, delayed and open to a fault, whatever its route. */
  const handler = (respond: (request: Incoming) => Answer) => async (request: Incoming, reply: FastifyReply) => {
    const { method, url, query, body } = request
    const record = { method, path: url.replace(/\?.*/, ''), query: { ...query }, body, at: Date.now() }
    tracker.requests.push(record)
    await delay(latencyMs)
    const fault = await tracker.fault?.(record)
    if (fault && !fault.after) return deliver(reply, fault)
    const answer = answerOrRefusal(() => respond(request))
    return deliver(reply, fault || answer)
  }

  for (const [signature, route] of Object.entries(ROUTES)) {
    const [method = '', path] = signature.split(' ')
    server.route({ method, url: `${API}${path}`, handler: handler((request) => callRoute(route, request)) })
  }
  server.route({ method: 'GET', url: `${API}/files/:id`, handler: handler((request) => download(state, request)) })
  addIssuePage(server, state)
  server.all('*', handler(unknownRoute))

  tracker.url = `${await listen(server)}${CONTEXT_PATH}`
  return tracker
}

function answerOrRefusal(respond: () => Answer): Answer {
  try {
    return respond()
  } catch (error) {
    if (error instanceof Refusal) return error.answer
    throw error
  }
}

/** The signature alone opens a file: a token neither helps nor is needed. */
function download(state: TrackerState, { params, query }: Incoming): Answer {
  if (!query.sign) throw new Refusal(400, 'The link has no signature')
  const file = found(state.files.get(params.id), params.id)
  if (query.sign !== file.sign) return { status: 301, headers: { location: `${CONTEXT_PATH}/issue/attachment` } }
  if (file.removed) throw new Refusal(404, 'The file was removed')
  return { status: 200, body: file.bytes, headers: { 'content-type': file.mimeType ?? 'application/octet-stream' } }
}

function unknownRoute({ url }: Incoming): Answer {
  if (url.startsWith(`${API}/`)) throw new Refusal(404, 'HTTP 404 Not Found')
  return WEB_PAGE
}
