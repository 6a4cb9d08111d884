import { onTestFinished } from 'vitest'
import { createServer, listen } from '../../src/demo/sandbox/http.ts'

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
