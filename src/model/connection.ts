import OpenAI, { type ClientOptions } from 'openai'
import { EnvHttpProxyAgent, fetch } from 'undici'
import type { Secrets } from '../config/secrets.ts'
import { Fault } from '../lib/errors.ts'
import { apiFault } from './api-faults.ts'
import type { Provider } from './providers.ts'
import type { ChatRequest } from './request.ts'

/** With these, no request can have arrived. */
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|CONNECT_TIMEOUT|CERT|SELF_SIGNED|UNABLE_TO_|the proxy/

/** The model's API could not be reached at all, so nothing was billed. */
export class Unreachable extends Fault {}

export type Connection = ReturnType<typeof connect>

export function connect(provider: Provider, secrets: Secrets) {
  let dispatcher: EnvHttpProxyAgent | undefined

  async function send<Body>(request: (api: OpenAI, signal: AbortSignal) => Promise<Body>, stop?: AbortSignal) {
    dispatcher ??= createDispatcher()
    const api = new OpenAI({
      ...({ fetch, fetchOptions: { dispatcher } } as unknown as ClientOptions),
      // The library would send OPENAI_ORG_ID and OPENAI_PROJECT_ID to any provider.
      ...(provider.provider !== 'openai' && { organization: null, project: null }),
      baseURL: provider.baseUrl,
      apiKey: secrets.get('OPENAI_API_KEY') ?? 'none',
      maxRetries: 0,
      timeout: provider.timeout,
    })
    const deadline = AbortSignal.timeout(provider.timeout)
    try {
      return await request(api, stop ? AbortSignal.any([deadline, stop]) : deadline)
    } catch (error) {
      if (error instanceof OpenAI.APIError && error.status) throw apiFault(error.status, error.error, error.headers)
      const code = codeOf(error)
      if (NEVER_CONNECTED.test(code)) {
        const text = `Cannot reach the model at ${provider.baseUrl} (${code}). Check model.baseUrl and the network.`
        throw new Unreachable('model', text, { transient: true })
      }
      const text =
        deadline.aborted || error instanceof OpenAI.APIConnectionTimeoutError
          ? `The model did not answer within ${provider.timeout / 1000} s. If it is just slow, raise model.timeout.`
          : "The model's reply broke off. If it lasts, check the network and the provider's status."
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

function createDispatcher(): EnvHttpProxyAgent {
  try {
    // Our deadline is the only one: undici would give up on a slow local model after five minutes.
    // Proxies often allow CONNECT to port 443 only, so plain http is forwarded. https is always tunnelled.
    return new EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0, proxyTunnel: false })
  } catch {
    throw new Unreachable('model', 'HTTPS_PROXY or HTTP_PROXY is not an address. Write it as http://host:port.')
  }
}

function codeOf(error: unknown): string {
  if (!(error instanceof Error)) return ''
  const refusal = /^Proxy (?:response|Authentication Required) \((\d+)\)/.exec(error.message)
  if (refusal) return `the proxy answered ${refusal[1]}`
  return 'code' in error && typeof error.code === 'string' ? error.code : codeOf(error.cause)
}
