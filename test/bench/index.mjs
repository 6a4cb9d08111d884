// Runs the benchmarks, or those that are named, and prints their figures as Markdown tables.
import { cpus, loadavg, totalmem, type } from 'node:os'
import { fileURLToPath } from 'node:url'
import { execaNode } from 'execa'
import { markdownTable, verdictOn } from './rig/table.mjs'

/** Each is a file here that exports `measure()`, which returns rows of `{ work, figure, value, baseline, goal }`. */
const PARTS = {
  conversation: 'Conversations',
  overhead: "The service's own time",
  webhooks: 'Webhooks',
  burst: 'A burst',
  bulk: 'A bulk edit',
  code: 'The code search',
  'memory-search': 'The search for decisions',
  files: 'Attachments',
  scan: 'A scan',
  sweep: 'The sweep',
  dashboard: 'The dashboard',
  start: 'Start and memory',
  growth: 'Ten times the size',
  runner: 'Plan and run',
}

function toCells(row, at, rows) {
  const { work, figure, value, baseline, rate } = row
  return {
    Work: work === rows[at - 1]?.work ? '' : work,
    Figure: figure,
    'issue-triage': value,
    Baseline: baseline,
    Gain: baseline && (rate ? value / baseline : baseline / value),
    Goal: verdictOn(row),
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)
if (names.some((name) => !Object.hasOwn(PARTS, name))) {
  console.error(`Usage: npm run bench -- [${Object.keys(PARTS).join('] [')}]`)
  process.exit(2)
}

if (process.send) {
  const rows = await (await import(`./${names[0]}.mjs`)).measure()
  console.log(`### ${PARTS[names[0]]}\n\n${markdownTable(rows.map(toCells))}\n`)
} else {
  const machine = `${cpus().length} cores (${cpus()[0].model.trim()}), ${Math.round(totalmem() / 2 ** 30)} GB, ${type()}`
  console.log(
    `Measured on ${machine}, Node ${process.versions.node}. Load before the run: ${loadavg()[0].toFixed(1)}.\n`,
  )
  for (const name of names) {
    // In a process of its own, so that one part's heap does not weigh on the next.
    const { failed } = await execaNode(fileURLToPath(import.meta.url), [name], { stdio: 'inherit', reject: false })
    if (failed) process.exitCode = 1
  }
}
