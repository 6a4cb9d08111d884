import { DomUtils, parseDocument } from 'htmlparser2'
import { z } from 'zod'
import { decodeText } from '../../lib/files.ts'
import { oneLine } from '../../lib/text.ts'
import { type Content, nameNumbers, toContent } from '../content.ts'
import { createMasker, MASK, type Masker } from './har-secrets.ts'

/** Any other header may carry a secret under a name of its own. */
const SHOWN_HEADERS =
  /^(accept(-language)?|content-(type|disposition)|location|origin|cache-control|retry-after|access-control-allow-\w+)$/i
/** What a page is built from says nothing about what it did. */
const ASSET = /^(image|font|audio|video)\/|css|(java|ecma)script|wasm|woff/i
const TEXT = /^$|^text\/|json|xml|graphql|urlencoded/i
/** A path at which people sign in or set a secret. Its fields may have any name, and a password any shape. */
const SIGN_IN =
  /\blog.?[io]n|sign.?(in|on|up)|register|auth(?!or(?!i[sz]))|token|passw|\bsession|credential|secret|api.?key|otp|[2m]fa|verify|sso\b/i
const MAX_BODY_LENGTH = 4000

const pairs = z.array(z.object({ name: z.string(), value: z.string().nullish() })).nullish()
const bodySchema = z.object({
  mimeType: z.string().nullish(),
  text: z.string().nullish(),
  encoding: z.string().nullish(),
  params: pairs,
})
const message = { headers: pairs, cookies: pairs }
const entrySchema = z.object({
  startedDateTime: z.string().nullish(),
  time: z.number().nullish(),
  request: z.object({ ...message, method: z.string(), url: z.string(), postData: bodySchema.nullish() }),
  response: z
    .object({ ...message, status: z.number().nullish(), content: bodySchema.nullish(), _error: z.unknown().optional() })
    .nullish(),
  _webSocketMessages: z.array(z.unknown()).nullish(),
})
const harSchema = z.object({ log: z.object({ entries: z.array(entrySchema) }) })

type Body = z.infer<typeof bodySchema>
type Entry = z.infer<typeof entrySchema>

/** Java servers put a session id into any path, after a semicolon. */
const pathOf = (url: string) => URL.parse(url)?.pathname.replace(/;.*/, '') ?? ''

function visibleText(html: string): string {
  const page = parseDocument(html.replaceAll('<', ' <'))
  for (const code of DomUtils.getElementsByTagName((tag) => /^(script|style|textarea)$/.test(tag), page)) {
    DomUtils.removeElement(code)
  }
  return oneLine(DomUtils.textContent(page))
}

/** The body without its secrets, or nothing if it is not text. */
function maskBody({ mimeType, text, encoding, params }: Body, mask: Masker): string | undefined {
  const type = mimeType ?? ''
  if (ASSET.test(type)) return ''
  const raw = encoding === 'base64' ? Buffer.from(text ?? '', 'base64').toString() : (text ?? '')
  try {
    // Pages often send JSON under another type.
    return JSON.stringify(mask.json(JSON.parse(raw)))
  } catch {
    const form = /urlencoded/i.test(type) && raw ? [...new URLSearchParams(raw)] : undefined
    const fields = form ?? params?.map(({ name, value }) => [name, value ?? ''] as const) ?? []
    if (fields.length > 0)
      return fields.map(([name, value]) => `${mask.text(name)}=${mask.parameter(name, value)}`).join('&')
    if (raw && !TEXT.test(type)) return undefined
    return mask.text(/html/i.test(type) ? visibleText(raw) : raw)
  }
}

function maskHeaders({ headers, cookies }: Pick<Entry['request'], 'headers' | 'cookies'>, mask: Masker): string[] {
  for (const { value } of cookies ?? []) mask.hide(value ?? '')
  return (headers ?? []).flatMap(({ name, value }) => {
    if (SHOWN_HEADERS.test(name)) return `${name}: ${mask.text(value ?? '')}`
    mask.learnHeader(name, value ?? '')
    return []
  })
}

/** A browser's recording of its requests, without cookies, tokens and passwords. Throws for one that is damaged. */
export function readHar(bytes: Buffer): Content {
  const { entries } = harSchema.parse(JSON.parse(decodeText(bytes))).log
  const mask = createMasker()
  const unread = new Set<number>()

  const blocks = entries.map(({ request, response, startedDateTime, time, _webSocketMessages }, at) => {
    const isSignIn = SIGN_IN.test(pathOf(request.url))
    const bodyLines = (body: Body | null | undefined, isSecret = false) => {
      // A secret body is masked too, so that its named secrets are known where they appear again.
      const masked = body ? maskBody(body, mask) : ''
      if (isSecret && masked) return [MASK]
      if (masked !== undefined && masked.length <= MAX_BODY_LENGTH) return masked ? [masked] : []
      unread.add(at + 1)
      // The cut is between words, since half of a secret would no longer be recognised.
      const start = masked?.slice(0, MAX_BODY_LENGTH).replace(/(?<![^\s,"])[^\s,"]*$/, '') ?? ''
      return [`${start}[the rest is not read]`]
    }
    const url = request.url.startsWith('data:') ? 'data:' : mask.text(request.url)
    const isRefused = (response?.status ?? 0) >= 400
    const error = typeof response?._error === 'string' ? response._error : undefined
    const outcome = [response?.status, error, time && `in ${Math.round(time)} ms`]
    const messages = _webSocketMessages?.length ? { text: JSON.stringify(_webSocketMessages) } : undefined
    return [
      [`Request ${at + 1}:`, startedDateTime, request.method, isSignIn ? url.replace(/(?<=[?#]).+/, MASK) : url]
        .filter(Boolean)
        .join(' '),
      ...maskHeaders(request, mask),
      ...bodyLines(request.postData, isSignIn),
      ['Response:', ...outcome].filter(Boolean).join(' '),
      ...maskHeaders(response ?? {}, mask),
      ...bodyLines(response?.content, isSignIn && !isRefused),
      ...bodyLines(messages),
    ].join('\n')
  })
  const requests = nameNumbers('request', [...unread])
  return toContent({ text: mask.removeKnown(blocks.join('\n\n')), unread: [requests && `body of ${requests}`] })
}
