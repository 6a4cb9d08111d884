import axios, { type AxiosRequestConfig, type AxiosResponse, isAxiosError } from 'axios'
import pRetry from 'p-retry'
import type { z } from 'zod'
import { retryOn401 } from '../config/retry-on-401.ts'
import type { Secrets } from '../config/secrets.ts'
import { Fault, parseRetryAfter } from '../lib/errors.ts'

const PAGE_ROWS = 100
const MAX_REPLY_BYTES = 64 * 1024 * 1024
/** A job makes many reads, and would seldom get through if each hiccup started it over. A write is never repeated. */
const ONCE_MORE = { retries: 1, minTimeout: 100, shouldRetry: ({ error }: { error: Error }) => isReadHiccup(error) }

export type Http = ReturnType<typeof createHttp>

const isNotFound = (error: unknown): boolean => error instanceof Fault && error.status === 404

/** Turns a 404 into `undefined`. YouTrack also answers so for what is hidden from the bot. */
export function unlessMissing(error: unknown): undefined {
  if (!isNotFound(error)) throw error
}

export function createHttp(baseUrl: string, timeoutMs: number, secrets: Secrets) {
  // A redirect could carry the token elsewhere, and a bad file signature redirects to a web page.
  const client = axios.create({ maxRedirects: 0, maxContentLength: MAX_REPLY_BYTES })

  async function send(what: string, request: AxiosRequestConfig): Promise<AxiosResponse> {
    const signal = AbortSignal.timeout(timeoutMs)
    try {
      return await pRetry(() => client.request({ ...request, signal }), ONCE_MORE)
    } catch (error) {
      if (!isAxiosError(error)) throw error
      if (error.response && error.response.status >= 300) throw refusal(what, error.response)
      if (error.message.startsWith('maxContentLength')) {
        throw new Fault('issue', `YouTrack's reply to ${what} is too large to read.`, { status: 413 })
      }
      const cause = signal.aborted ? `no reply within ${timeoutMs / 1000} s` : error.code
      const text = `Cannot reach YouTrack at ${baseUrl} (${cause}). Check youtrack.url and the network.`
      throw new Fault('youtrack', text, { transient: true })
    }
  }

  async function call<Value>(method: string, path: string, schema: z.ZodType<Value>, params: object, data?: object) {
    const what = `${method} /api/${path}`
    const response = await retryOn401(secrets, 'YOUTRACK_TOKEN', () => {
      const headers = { Authorization: `Bearer ${secrets.get('YOUTRACK_TOKEN')}`, Accept: 'application/json' }
      return send(what, { method, url: `${baseUrl}/api/${path}`, headers, params, data })
    })
    if (typeof response.data === 'string' && response.data.trimStart().startsWith('<')) {
      const remedy = 'Check youtrack.url: it may need a context path, such as /youtrack.'
      throw new Fault('youtrack', `${baseUrl} answered with a web page, not JSON. ${remedy}`)
    }
    const parsed = schema.safeParse(response.data)
    if (parsed.success) return parsed.data
    const where = parsed.error.issues[0]?.path.join('.') || 'its body'
    const remedy = "If it lasts, check the bot's permissions with `issue-triage doctor`."
    throw new Fault('youtrack', `YouTrack's reply to ${what} lacks ${where}. ${remedy}`, { transient: true })
  }

  return {
    call,

    /** Every row of a collection, or its first `limit`. Replies have no total, so a short page is the last. */
    async all<Row extends { id: string }>(
      path: string,
      page: z.ZodType<Row[]>,
      params: object,
      limit = Number.POSITIVE_INFINITY,
    ): Promise<Row[]> {
      // An edit between two pages can repeat a row.
      const rows = new Map<string, Row>()
      for (let $skip = 0; ; $skip += PAGE_ROWS) {
        const $top = Math.min(PAGE_ROWS, limit - $skip)
        const batch = await call('GET', path, page, { ...params, $top, $skip })
        for (const row of batch) rows.set(row.id, row)
        if (batch.length < $top || $skip + $top >= limit) return [...rows.values()]
      }
    },

    /** A signed link needs no token. Returns nothing for a file that is elsewhere, gone or too large. */
    async download(link: string, maxBytes: number): Promise<Buffer | undefined> {
      const url = URL.parse(link, baseUrl)
      if (url?.origin !== new URL(baseUrl).origin) return undefined
      try {
        const request = { url: url.href, responseType: 'arraybuffer', maxContentLength: maxBytes } as const
        return (await send('a download', request)).data
      } catch (error) {
        if (error instanceof Fault && !error.transient) return undefined
        throw error
      }
    },
  }
}

function isReadHiccup(error: Error): boolean {
  if (!isAxiosError(error) || error.config?.method !== 'get') return false
  const { status = 0, headers } = error.response ?? {}
  return error.code === 'ECONNRESET' || (status >= 500 && !headers?.['retry-after'])
}

function refusal(what: string, { status, headers }: AxiosResponse): Fault {
  const transient = status >= 500 || status === 408 || status === 429
  const remedies: Record<number, string> = {
    401: 'Check YOUTRACK_TOKEN.',
    403: "Check the bot's permissions in this project with `issue-triage doctor`.",
    404: 'It does not exist, or the bot may not see it.',
  }
  const general = transient ? 'If it lasts, check the server.' : 'Check youtrack.url and youtrack.sweepQuery.'
  const remedy = remedies[status] ?? (status < 400 ? 'Set youtrack.url to where it redirects.' : general)
  const retryAfterMs = parseRetryAfter(headers['retry-after'])
  return new Fault('youtrack', `YouTrack answered ${status} to ${what}. ${remedy}`, { status, transient, retryAfterMs })
}
