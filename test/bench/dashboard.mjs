// Pages over HTTP, on a sample history. The client shares the service's thread, so its own time is counted too.
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { startSampleService } from '../http/dashboard/sample-service.mjs'
import { loadPostgres } from './rig/support.mjs'
import { atMost, markdownTable } from './rig/table.mjs'
import { inTurn, median, percentile } from './rig/timing.mjs'

const SIZE = { issues: 10_000, leastRuns: 10, days: 89 }
const PAGES = {
  'overview of 30 days': '',
  'overview of 90 days': '?days=90',
  'an issue': '?issue=SAMPLE-5000',
  'open questions': '?list=questions',
  'last page of all issues': '?list=issues&before=0_0',
  'latest decisions': '?list=decisions',
  'a search of the decisions': '?list=decisions&search=partial+refund',
}
const LOADS = 21
const WEBHOOKS = { count: 600, gapMs: 5 }

async function timed({ url, headers }, path, method = 'GET') {
  const start = performance.now()
  const reply = await fetch(`${url}/${path}`, { method, headers })
  await reply.arrayBuffer()
  if (!reply.ok) throw new Error(`/${path} answered ${reply.status}`)
  return performance.now() - start
}

/** The 99th percentile of webhooks sent one after another, while `page` is loaded without a pause. */
async function webhookTime(service, page) {
  const times = []
  async function sendWebhooks() {
    while (times.length < WEBHOOKS.count) {
      times.push(await timed(service, 'triage/2-1', 'POST'))
      await sleep(WEBHOOKS.gapMs)
    }
  }
  async function loadPages() {
    while (page && times.length < WEBHOOKS.count) await timed(service, page)
  }
  await Promise.all([sendWebhooks(), loadPages()])
  return percentile(times, 0.99)
}

async function measureOn(database, databaseUrl) {
  const service = await startSampleService(SIZE, databaseUrl)
  const work = `100,000 runs and 10,000 issues in ${database}`
  try {
    const rows = []
    for (const [name, path] of Object.entries(PAGES)) {
      const value = median(await inTurn(LOADS, () => timed(service, path)))
      rows.push({ work, figure: `${name}, median (ms)`, value, goal: atMost(100) })
    }
    const [alone, beside] = [await webhookTime(service), await webhookTime(service, '?days=90')]
    return [
      ...rows,
      { work, figure: 'webhook p99, no page loading (ms)', value: alone },
      { work, figure: 'webhook p99, the 90-day overview reloading (ms)', value: beside },
    ]
  } finally {
    await service.close()
  }
}

export async function measure() {
  const rows = await measureOn('SQLite')
  const { hasPostgres, startPostgres } = await loadPostgres()
  if (!hasPostgres) return rows
  const postgres = await startPostgres()
  try {
    return [...rows, ...(await measureOn('PostgreSQL', postgres.url))]
  } finally {
    await postgres.close()
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log(markdownTable((await measure()).map(({ work, figure, value }) => ({ work, figure, value }))))
}
