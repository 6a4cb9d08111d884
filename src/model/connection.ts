import OpenAI, { type ClientOptions } from 'openai'
import { Agent, type Dispatcher, fetch, ProxyAgent } from 'undici'
import type { Secrets } from '../config/secrets.ts'
import { Fault } from '../lib/errors.ts'
import { proxyFor } from '../lib/proxy.ts'
import { apiFault, TimedOut, Unreachable } from './api-faults.ts'
import type { Provider } from './providers.ts'
import type { ChatRequest } from './request.ts'

/** With these, no request can have arrived. */
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|CONNECT_TIMEOUT|CERT|SELF_SIGNED|UNABLE_TO_|the proxy/

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/

/** The library keeps only the `error` field of an error's body, and servers put their reason in other places too. */
class Api extends OpenAI {
  protected override makeStatusError(status: number, json: object, text: string | undefined, headers: Headers) {
    return new OpenAI.APIError(status, { error: json ?? text }, undefined, headers)
  }
}

export type Connection = ReturnType<typeof connect>

export function connect(provider: Provider, secrets: Secrets) {
  let dispatcher: Dispatcher | undefined

  async function send<Body>(request: (api: OpenAI, signal: AbortSignal) => Promise<Body>, stop?: AbortSignal) {
    dispatcher ??= createDispatcher(provider.baseUrl)
    const api = new Api({
      ...({ fetch, fetchOptions: { dispatcher } } as unknown as ClientOptions),
      // The library would send OPENAI_ORG_ID and OPENAI_PROJECT_ID to any provider.
      ...(!provider.takesOpenAiAccount && { organization: null, project: null }),
      baseURL: provider.baseUrl,
      apiKey: secrets.get('OPENAI_API_KEY') ?? 'none',
      maxRetries: 0,
      timeout: provider.timeout,
    })
    const deadline = AbortSignal.timeout(provider.timeout)
    try {
      return await request(api, stop ? AbortSignal.any([deadline, stop]) : deadline)
    } catch (error) {
      if (error instanceof OpenAI.APIError && error.status) {
        throw apiFault(error.status, error.error, error.headers, secrets.redact)
      }
      const code = codeOf(error)
      if (NEVER_CONNECTED.test(code)) throw unreachable(provider.baseUrl, code)
      if (deadline.aborted || error instanceof OpenAI.APIConnectionTimeoutError) throw new TimedOut(provider.timeout)
      const text = "The model's reply broke off. If it lasts, check the network and the provider's status."
      throw new Fault('model', text, { transient: true })
    }
  }

  return {
    complete: (body: ChatRequest, stop?: AbortSignal) =>
      send<unknown>(
        (api, signal) => api.chat.completions.create(body as OpenAI.ChatCompletionCreateParamsNonStreaming, { signal }),
        stop,
      ),
    /** Reads another route, such as `/models`, or a full address. With a `body`, it is a POST. */
    read: (path: string, body?: object) =>
      send<unknown>((api, signal) => (body ? api.post(path, { body, signal }) : api.get(path, { signal }))),
  }
}

function unreachable(baseUrl: string, code: string): Unreachable {
  const hint = LOOPBACK.test(new URL(baseUrl).hostname) ? ' In a container, that address is the container itself.' : ''
  return new Unreachable(`Cannot reach the model at ${baseUrl} (${code}). Check model.baseUrl and the network.${hint}`)
}

function createDispatcher(baseUrl: string): Dispatcher {
  // Our deadline is the only one: undici would give up on a slow local model after five minutes.
  const noDeadlines = { headersTimeout: 0, bodyTimeout: 0 }
  const uri = proxyFor(baseUrl)
  if (!uri) return new Agent(noDeadlines)
  try {
    // Proxies often allow CONNECT to port 443 only, so plain http is forwarded. https is always tunnelled.
    return new ProxyAgent({ ...noDeadlines, uri, proxyTunnel: false })
  } catch {
    throw new Unreachable('HTTPS_PROXY or HTTP_PROXY is not an address. Write it as http://host:port.')
  }
}

function codeOf(error: unknown): string {
  if (!(error instanceof Error)) return ''
  const refusal = /^Proxy (?:response|Authentication Required) \((\d+)\)/.exec(error.message)
  if (refusal) return `the proxy answered ${refusal[1]}`
  return 'code' in error && typeof error.code === 'string' ? error.code : codeOf(error.cause)
}
