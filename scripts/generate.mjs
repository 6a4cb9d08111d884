// Writes the config's JSON Schema and the table in docs/configuration.md. With --check it only compares.
import { readFileSync, writeFileSync } from 'node:fs'
import { z } from 'zod'
import { configSchema } from '../dist/config/schema.js'
import { packageFile } from '../dist/lib/files.js'

const TABLE = /(<!-- generated: start -->\n)[\s\S]*?(<!-- generated: end -->)/
const ENTRY_NAMES = { members: '<login>', agents: '<name>', projects: '<KEY>' }
const TYPE_NAMES = {
  string: 'text',
  integer: 'whole number',
  number: 'number',
  boolean: '`true`, `false`',
  array: 'list',
  object: 'map',
}

const schema = z.toJSONSchema(configSchema, {
  target: 'draft-7',
  io: 'input',
  override({ jsonSchema }) {
    if (jsonSchema.oneOrMore) acceptOneEntry(jsonSchema)
    if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
    if (jsonSchema.type !== 'object') return
    // A section may be a bare heading, or be left out. Only Vault's address has no default.
    jsonSchema.type = ['object', 'null']
    jsonSchema.required = jsonSchema.required?.includes('url') ? ['url'] : undefined
  },
})

/** Lets an editor accept a list's only entry in place of the list. */
function acceptOneEntry(list) {
  const { items } = list
  for (const key of ['oneOrMore', 'type', 'items']) delete list[key]
  list.anyOf = [items, { type: 'array', items }]
}

function rowsOf(node, path) {
  if (node.anyOf?.[0].properties) return rowsOf(node.anyOf[0], path)
  if (node.properties) return Object.entries(node.properties).flatMap(([key, child]) => rowsOf(child, [...path, key]))
  if (node.additionalProperties && !node.description)
    return rowsOf(node.additionalProperties, [...path, ENTRY_NAMES[path.at(-1)]])
  if (!node.description) throw new Error(`${path.join('.')} has no description`)
  // A list or a map shows its entries, so an empty one shows nothing.
  const entries = typeof node.default === 'object' ? Object.values(node.default) : [node.default]
  const fallback = entries.join(', ')
  return `| \`${path.join('.')}\` | ${typeOf(node)} | ${fallback && `\`${fallback}\``} | ${node.description} |\n`
}

function typeOf({ enum: choices, format, pattern = '', type }) {
  if (choices) return choices.map((choice) => `\`${choice}\``).join(', ')
  if (pattern.includes('(ms|')) return pattern.includes('off') ? 'time, `off`' : 'time'
  return format === 'uri' ? 'address' : TYPE_NAMES[[type].flat()[0]]
}

const table = ['| Key | Value | Default | Meaning |\n|---|---|---|---|\n', ...rowsOf(schema, [])].join('')
const read = (file) => readFileSync(packageFile(file), 'utf8')
const files = {
  'config/issue-triage.schema.json': `${JSON.stringify({ title: 'issue-triage config', ...schema }, null, 2)}\n`,
  'docs/configuration.md': read('docs/configuration.md').replace(TABLE, (_, start, end) => start + table + end),
}

for (const [file, text] of Object.entries(files)) {
  if (!process.argv.includes('--check')) {
    writeFileSync(packageFile(file), text)
  } else if (read(file) !== text) {
    console.error(`${file} is out of date. Run \`npm run generate\`.`)
    process.exitCode = 1
  }
}
