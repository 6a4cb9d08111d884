import { createHash } from 'node:crypto'
import { readdirSync } from 'node:fs'
import { parse } from 'node:path'
import mustache from 'mustache'
import { packageFile, readText } from '../../lib/files.ts'
import { dateTime } from './format.ts'
import type { Page } from './view.ts'

function readAll(folder: string, extension: string): Record<string, string> {
  const files = readdirSync(packageFile(folder))
    .filter((file) => file.endsWith(extension))
    .sort()
  return Object.fromEntries(files.map((file) => [parse(file).name, readText(packageFile(`${folder}/${file}`))]))
}

/** Reads templates/ once. `redact` sees each value before it is escaped, while a secret still has its own spelling. */
export function createRenderer(redact: (text: string) => string) {
  const parts = readAll('templates', '.mustache')
  const style = Object.values(readAll('templates/styles', '.css')).join('')
  const styleHash = createHash('sha256').update(style).digest('base64')
  const options = { escape: (value: unknown) => mustache.escape(redact(String(value))) }
  return {
    headers: {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': `default-src 'none'; style-src 'sha256-${styleHash}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`,
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
    },
    render({ template, title, view }: Page, now: number): string {
      const values = { ...view, title, style, now: dateTime(now) }
      return mustache.render('{{> layout}}', values, (name) => parts[name === 'page' ? template : name], options)
    },
  }
}
