// Turns a page's values into HTML, for the dashboard, /docs and errors.
import { createHash } from 'node:crypto'
import { readdirSync } from 'node:fs'
import { parse } from 'node:path'
import type { FastifyReply, FastifyRequest } from 'fastify'
import mustache from 'mustache'
import { packageFile, readText } from '../lib/files.ts'

export interface Page {
  template: 'overview' | 'list' | 'decisions' | 'issue' | 'missing' | 'docs' | 'error'
  title: string
  view: object
}

export type SendPage = (reply: FastifyReply, page: Page) => FastifyReply

/** Browsers name text/html. Programs send `*` or a type of their own. */
export const wantsPage = ({ headers }: FastifyRequest): boolean => /\btext\/html\b/i.test(headers.accept ?? '')

export const pathOf = ({ url }: FastifyRequest): string => url.replace(/\?.*/s, '')

/** The way from a request's path up to `/`. It is relative, since a proxy may serve us under a prefix. */
function rootOf(request: FastifyRequest): string {
  const path = pathOf(request)
  // If the prefix was typed with no last slash, `./` would lead out of it.
  if (path === '/') return ''
  const folders = path.split('/').slice(1, -1)
  return '../'.repeat(folders.length) || './'
}

function readAll(folder: string, extension: string): Record<string, string> {
  const files = readdirSync(packageFile(folder))
    .filter((file) => file.endsWith(extension))
    .sort()
  return Object.fromEntries(files.map((file) => [parse(file).name, readText(packageFile(`${folder}/${file}`))]))
}

const allowed = (inline: string) => `'sha256-${createHash('sha256').update(inline).digest('base64')}'`

/** Reads templates/ once. `redact` sees each value before it is escaped, while a secret still has its own spelling. */
export function createPageSender(redact: (text: string) => string): SendPage {
  const parts = readAll('templates', '.mustache')
  const style = Object.values(readAll('templates/styles', '.css')).join('')
  const script = readText(packageFile('templates/try-route.js'))
  const policy = `default-src 'none'; style-src ${allowed(style)}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`
  const docsPolicy = `${policy}; script-src ${allowed(script)}; connect-src 'self'`
  const options = { escape: (value: unknown) => mustache.escape(redact(String(value))) }

  return (reply, { template, title, view }) => {
    const root = rootOf(reply.request)
    const values = { root, home: `${root}?`, decisionsHref: `${root}?list=decisions`, ...view, title, style, script }
    return reply
      .headers({
        'content-type': 'text/html; charset=utf-8',
        // Only /docs, which shows no issue text, may run a script.
        'content-security-policy': template === 'docs' ? docsPolicy : policy,
        'referrer-policy': 'no-referrer',
        'x-content-type-options': 'nosniff',
      })
      .send(mustache.render('{{> layout}}', values, (name) => parts[name === 'page' ? template : name], options))
  }
}
