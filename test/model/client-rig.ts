import { once } from 'node:events'
import { createServer as createHttpServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { expect, onTestFinished } from 'vitest'
import { z } from 'zod'
import { parseConfig } from '../../src/config/load.ts'
import { openSecrets } from '../../src/config/secrets.ts'
import { createServer, listen } from '../../src/demo/sandbox/http.ts'
import { createModel } from '../../src/model/client.ts'

export const KEY = 'sk-test-model-key-91c4'
export const Verdict = z.object({
  goal: z.string(),
  risks: z.array(z.int().min(0).max(100)),
  note: z.string().nullable(),
})
export const GOOD = { goal: 'Export {all} "rows" as ```csv``` with no </think> in them.', risks: [40], note: null }
export const USAGE = { prompt_tokens: 2000, completion_tokens: 200, total_tokens: 2200 }
export const IMAGE = { dataUrl: 'data:image/png;base64,AAAA', width: 64, height: 64 }

export const completion = (message = {}, choice = {}, usage = USAGE) => ({
  status: 200,
  body: {
    choices: [{ finish_reason: 'stop', message: { content: JSON.stringify(GOOD), ...message }, ...choice }],
    usage,
  },
})
export const refusal = (status, error = {}, headers = {}) => ({
  status,
  headers,
  body: { error: { message: 'No.', ...error } },
})

/**
 * The client, before a loopback server that answers with `rig.answer(body, number of the request)`. The answer is
 * `{ status, headers, body }`, or 'drop' or 'hang'. `path` is what the config gives after the server's origin.
 */
export async function startClient({ path = '/v1', ...settings } = {}, answer = () => completion()) {
  const rig = { answer, requests: [], reserved: [], charges: [] }
  const server = createHttpServer(async (request, response) => {
    const body = await json(request).catch(() => undefined)
    const outcome = await rig.answer(body, rig.requests.push({ url: request.url, headers: request.headers, body }))
    if (outcome === 'drop') response.destroy()
    if (typeof outcome === 'string') return
    const isText = typeof outcome.body === 'string'
    response.writeHead(outcome.status, {
      'content-type': isText ? 'text/html' : 'application/json',
      ...outcome.headers,
    })
    response.end(isText ? outcome.body : JSON.stringify(outcome.body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())

  const origin = `http://127.0.0.1:${server.address().port}`
  const config = parseConfig({ model: { baseUrl: origin + path, ...settings } })
  const secrets = await openSecrets(config, { OPENAI_API_KEY: KEY })
  secrets.close()
  const model = createModel(config.model, secrets)
  async function meter(usd) {
    rig.reserved.push(usd)
    return (charge) => void rig.charges.push(charge)
  }
  const ask = (content = 'An issue.', prompt = {}, options = {}) =>
    model.ask(
      { name: 'verdict', system: 'Judge it.', content: [content].flat(), schema: Verdict, ...prompt },
      { meter, ...options },
    )
  return Object.assign(rig, {
    origin,
    config,
    secrets,
    model,
    ask,
    /** The fault that a call ends in. */
    faultOf: (...given) =>
      ask(...given).then(
        () => expect.unreachable('The call did not fail.'),
        (fault) => fault,
      ),
    spent: () => rig.charges.reduce((sum, { usd }) => sum + usd, 0),
  })
}

/** Puts a server before the scripted model, which answers `routes` by itself and adds `extra` to each completion. */
export async function inFrontOf(model, routes, extra = {}) {
  const server = createServer()
  server.all('*', async ({ url, body, headers: { authorization } }, reply) => {
    if (url in routes) return routes[url]
    const headers = { authorization, 'content-type': 'application/json' }
    const answer = await fetch(new URL(url, model.url), {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    })
    return reply.code(answer.status).send({ ...(await answer.json()), ...extra })
  })
  onTestFinished(() => server.close())
  return `${await listen(server)}/v1`
}

/** The shapes that Ollama 0.24.0 sent, less the keys that are not read. */
export const ollamaRoutes = (window) => ({
  '/v1/models': { object: 'list', data: [{ id: 'tiny:latest', object: 'model', owned_by: 'library' }] },
  '/api/ps': { models: [{ name: 'tiny:latest', model: 'tiny:latest', context_length: window }] },
  '/api/show': { capabilities: ['completion'] },
})

/** As llama-server sent them. */
export const LLAMA_CPP = {
  models: {
    object: 'list',
    data: [{ id: 'tiny.gguf', owned_by: 'llamacpp', meta: { n_ctx: 8192, n_ctx_train: 32768 } }],
  },
  overflow: {
    code: 400,
    message: 'request (10768 tokens) exceeds the available context size (8192 tokens), try increasing it',
    type: 'exceed_context_size_error',
    n_prompt_tokens: 10768,
    n_ctx: 8192,
  },
  noVision: {
    code: 500,
    message: 'image input is not supported - hint: if this is unexpected, you may need to provide the mmproj',
    type: 'server_error',
  },
}
