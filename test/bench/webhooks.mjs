// How fast webhooks are taken. They name 1,000 real issues that need nothing, which are looked at meanwhile.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Piscina } from 'piscina'
import { seedSampleHistory } from '../../dist/demo/sandbox/sample-history.js'
import { openDatabase, openQueue } from '../../dist/store/open.js'
import { createStore } from '../../dist/store/store.js'
import { writeLargeRepository } from './rig/large-repository.mjs'
import { largeScreenshots } from './rig/screenshots.mjs'
import { LONG_TEXT } from './rig/support.mjs'
import { atLeast, atMost } from './rig/table.mjs'
import { percentile, times } from './rig/timing.mjs'
import { besideBaseline, TOKEN, USUAL_PACE, withWorld } from './rig/world.mjs'

const STEADY = { perSecond: 200, seconds: 8 }
const FLOOD = { seconds: 4 }
const REPOSITORY_FILES = 3000
const HISTORY = { issues: 10_000, leastRuns: 10, days: 89 }

const p99 = (work, durations) => ({ work, figure: 'p99 (ms)', value: percentile(durations, 0.99), goal: atMost(10) })

/** Starts the server and warms it up. `load(pace)` then sends webhooks, and gives their times. */
async function serveIdleIssues(world, sender) {
  const keys = times(1000, () => {
    const { state } = world.issue({ assignee: 'ann' })
    world.tracker.comment(state, world.tracker.bot, 'Nothing to do here.')
    return state.key
  })
  const server = await world.serve()
  const load = (pace) => sender.run({ url: server.url, token: TOKEN, keys, ...pace })
  await load({ ...STEADY, seconds: 2 })
  await world.quiet(600)
  return { server, load }
}

async function besideJobs(world, sender, images) {
  const { server, load } = await serveIdleIssues(world, sender)
  /** These are the first issues to be judged, so the repository is fetched and indexed for them. */
  async function heavyWork() {
    const issues = times(STEADY.seconds, () => world.issue({ images, description: LONG_TEXT }))
    for (const issue of issues) await Promise.all([world.ping(server, issue), sleep(1000)])
    await Promise.all(issues.map((issue) => issue.posted()))
  }

  const calm = await load({ perSecond: 25, seconds: 12 })
  const steady = await load(STEADY)
  await world.quiet(600)
  const [busy] = await Promise.all([load(STEADY), heavyWork()])
  const flood = await load(FLOOD)
  const heavy = 'an issue a second has four images scaled and 90 kB of text counted, and 3,000 files are first indexed'
  return [
    p99('25 a second', calm),
    p99('200 a second', steady),
    p99(`200 a second, while ${heavy}`, busy),
    {
      work: '32 connections',
      figure: 'a second',
      value: flood.length / FLOOD.seconds,
      goal: atLeast(2000),
      rate: true,
    },
  ]
}

async function besideDashboard(world, sender) {
  const dataDir = join(world.folder, 'data')
  const queue = await openQueue(dataDir, undefined, console.error)
  const { db } = await openDatabase(dataDir, undefined)
  await seedSampleHistory(createStore(db, queue), HISTORY)
  await Promise.all([queue.stop(0), db.destroy()])

  const { server, load } = await serveIdleIssues(world, sender)
  let sending = true
  async function loadPage() {
    const reply = await fetch(`${server.url}/?days=90`, { headers: { authorization: `Bearer ${TOKEN}` } })
    await reply.arrayBuffer()
    if (!reply.ok) throw new Error(`The dashboard answered with ${reply.status}.`)
  }
  async function reloadPage() {
    while (sending) await loadPage()
  }
  await loadPage()
  const sent = load(STEADY).finally(() => {
    sending = false
  })
  const [durations] = await Promise.all([sent, reloadPage()])
  return p99('200 a second, while the 90-day overview of 100,000 runs is reloaded without a pause', durations)
}

export async function measure() {
  const images = await largeScreenshots()
  const repository = mkdtempSync(join(tmpdir(), 'issue-triage-repository-'))
  const sender = new Piscina({ filename: new URL('rig/load.mjs', import.meta.url).href, minThreads: 1, maxThreads: 1 })
  try {
    writeLargeRepository(repository, REPOSITORY_FILES)
    const config = { projects: { DEMO: { repository: { url: repository } } } }
    return [
      ...(await besideBaseline({ ...USUAL_PACE, config }, (world) => besideJobs(world, sender, images))),
      await withWorld(USUAL_PACE, (world) => besideDashboard(world, sender)),
    ]
  } finally {
    await sender.destroy()
    rmSync(repository, { recursive: true })
  }
}
