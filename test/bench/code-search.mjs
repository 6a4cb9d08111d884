// Measures whether the first request shows the code that matters. A row has `title`, `description`, `repo`, `commit`
// and either `changed` ([path, first line, last line] of the fix) or `files`. The map names each `repo`'s git folder.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { createCodebases, isInMap } from '../../dist/code/index.js'
import { repository } from '../../dist/config/repository-schema.js'
import { readText } from '../../dist/lib/files.js'

const options = { list: { type: 'boolean' }, half: { type: 'string' } }
const { values, positionals } = parseArgs({ allowPositionals: true, options })
if (positionals.length !== 2) {
  console.error('Usage: node test/bench/code-search.mjs <cases.jsonl> <repositories.json> [--half even|odd] [--list]')
  process.exit(2)
}

const folders = JSON.parse(readText(positionals[1]))
const rows = readText(positionals[0])
  .split('\n')
  .filter((line) => line.trim())
  .map((line, at) => ({ ...JSON.parse(line), half: at % 2 ? 'odd' : 'even' }))
  .filter(({ half }) => half === (values.half ?? half))

function score(row, { map, excerpts }) {
  const paths = row.files ?? row.changed.map(([path]) => path)
  const file = excerpts.some(({ path }) => paths.includes(path))
  const overlaps = ([path, first, last]) =>
    excerpts.some((excerpt) => excerpt.path === path && excerpt.firstLine <= last && first <= excerpt.lastLine)
  const sent = [
    map,
    ...excerpts.map(({ path, firstLine, lastLine, text }) => `${path}:${firstLine}-${lastLine}\n${text}`),
  ]
  return {
    file,
    lines: row.changed?.some(overlaps),
    named: file || paths.some((path) => isInMap(map, path)),
    tokens: countTokens(sent.join('\n\n'), { disallowedSpecial: new Set() }),
  }
}

const dataDir = mkdtempSync(join(tmpdir(), 'code-search-'))
const codebases = createCodebases({ dataDir, secrets: { get: () => undefined, redact: (text) => text } })
const results = []
for (const row of rows) {
  const codebase = await codebases.open([repository.parse({ url: folders[row.repo] })], { commit: row.commit })
  if (codebase.unread.length > 0) throw new Error(`${row.repo}: ${codebase.unread[0].reason}`)
  const result = score(row, await codebase.overview({ title: row.title, text: row.description }))
  if (values.list) console.log(row.id, JSON.stringify(result))
  results.push({ ...row, ...result })
}
await codebases.close()
rmSync(dataDir, { recursive: true })

function summary(group) {
  const share = (key) => {
    const count = group.filter((result) => result[key]).length
    return `${Math.round((100 * count) / group.length)}% (${count})`
  }
  return {
    rows: group.length,
    'a file is shown': share('file'),
    ...(group[0].changed && { 'changed lines are shown': share('lines') }),
    'shown or in the map': share('named'),
    'mean tokens': Math.round(group.reduce((sum, { tokens }) => sum + tokens, 0) / group.length),
    'most tokens': Math.max(...group.map(({ tokens }) => tokens)),
  }
}

const groups = { all: results }
for (const result of results) {
  for (const name of [result.half, result.language].filter(Boolean)) groups[name] = [...(groups[name] ?? []), result]
}
console.table(Object.fromEntries(Object.entries(groups).map(([name, group]) => [name, summary(group)])))
