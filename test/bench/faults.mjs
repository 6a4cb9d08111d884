// Puts many issues through the service while it is killed and its requests, storage and clock go wrong, and checks what
// is left.
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { audit, isFalseReady, isFinished } from './rig/audit.mjs'
import { injectFaults, TIMEOUTS } from './rig/faults.mjs'
import { seeded } from './rig/random.mjs'
import { usualScreenshots } from './rig/screenshots.mjs'
import { EMBEDDED_FAULTS, postgresFaults, startStorageJudge } from './rig/storage-faults.mjs'
import { freePort, loadPostgres, points } from './rig/support.mjs'
import { atMost, markdownTable, verdictOn } from './rig/table.mjs'
import { inTurn, sum, until } from './rig/timing.mjs'
import { withWorld } from './rig/world.mjs'

const { CHANNEL, REGULARS, ENDING, FEES, DELAY } = points
const KINDS = [
  {},
  {},
  {},
  { feasible: false },
  { points: [CHANNEL, REGULARS, ENDING], shareInWords: 0 },
  { points: [FEES], shareInWords: 0 },
  { points: [CHANNEL, REGULARS], shareInWords: 1 },
  { points: [DELAY], shareInWords: 1 },
  { points: [CHANNEL, FEES, REGULARS], shareInWords: 0.5 },
  { points: [CHANNEL, { ...ENDING, independent: false }], shareInWords: 0 },
]
const SHARE_WITH_IMAGES = 0.15
const LONGEST_LIFE_MS = 6000
/** The same number twice within three seconds counts as one answer, and people here always answer with 2. */
const BETWEEN_ANSWERS_MS = 3100
const PATIENCE_MS = 15 * 60_000

const { values: options, positionals: chosen } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    issues: { type: 'string', default: '1000' },
    kills: { type: 'string', default: '20' },
    harsh: { type: 'boolean', default: false },
  },
})
const [issueCount, kills] = [Number(options.issues), Number(options.kills)]

/** Sends a webhook until it is taken. With `--harsh` it is sent once, as YouTrack does, and the sweep must help. */
async function notify(run, issue) {
  do {
    const failed = await run.world.ping(run.random.pick(run.servers), issue).catch(() => true)
    if (!failed) return
    await sleep(300)
  } while (!options.harsh && !run.over)
}

/** Plays the people, who answer each question once, and judges each `ready` as it appears. */
function watch(run) {
  run.world.tracker.onChange = (state, login) => {
    const issue = run.issues.get(state)
    if (!issue) return
    if (login !== run.world.tracker.bot) return void notify(run, issue)
    issue.falseReady ||= isFalseReady(issue)
    issue.wasFailed ||= state.tags.includes('triage: failed')
    for (const point of issue.points) {
      if (issue.asked.has(point) || !issue.botComments().some(({ text }) => text.includes(point.question))) continue
      issue.asked.add(point)
      const pauseMs = issue.answeredAt.length > 0 ? BETWEEN_ANSWERS_MS : 0
      setTimeout(
        () => {
          issue.answeredAt.push(Date.now())
          issue.answer(point, issue.random() < issue.shareInWords)
        },
        pauseMs + issue.random() * 2000,
      )
    }
  }
}

function addIssue(run, screenshots) {
  const random = seeded(options.seed, 'issue', run.issues.size)
  const { shareInWords, ...kind } = random.pick(KINDS)
  const issue = run.world.issue({ ...kind, images: random() < SHARE_WITH_IMAGES ? screenshots : [] })
  run.issues.set(issue.state, Object.assign(issue, { random, shareInWords, asked: new Set(), answeredAt: [] }))
  void notify(run, issue)
}

async function play(world, { instances, storageFaults }, storage) {
  const [startedAt, screenshots, ports] = [Date.now(), await usualScreenshots(), await inTurn(instances, freePort)]
  const servers = await Promise.all(ports.map(world.serve))
  const run = { world, servers, issues: new Map(), random: seeded(options.seed, 'webhooks'), over: false }
  const injected = injectFaults(world, options)
  const [fate, peaks] = [seeded(options.seed, 'kills'), []]
  watch(run)

  // Issues arrive in batches, so that each kill meets work under way. Every second batch first meets a storage fault.
  for (let kill = 1; kill <= kills; kill++) {
    while (run.issues.size < (issueCount * kill) / kills) addIssue(run, screenshots)
    if (kill % 2 === 0) {
      await sleep(fate() * 1000)
      await storage.inject(run, storageFaults[(kill / 2 - 1) % storageFaults.length])
    }
    await sleep(fate() * LONGEST_LIFE_MS)
    const victim = Math.floor(fate() * instances)
    peaks.push((await servers[victim].usage()).peakMb)
    await servers[victim].end('SIGKILL')
    servers[victim] = await world.serve(ports[victim])
  }
  const issues = [...run.issues.values()]
  const waiting = { limitMs: PATIENCE_MS, everyMs: 500 }
  await until('every issue to finish', () => issues.every(isFinished), waiting).catch(console.error)
  const seconds = (Date.now() - startedAt) / 1000
  // A retry that is still due might yet post a copy.
  await sleep(15_000)
  run.over = true
  for (const server of servers) peaks.push((await server.usage()).peakMb)

  return [
    ...audit(issues, options),
    ...storage.rows(),
    { figure: 'Peak memory of one process (MB)', value: Math.max(...peaks), goal: atMost(400) },
    { figure: 'Issues', value: issues.length },
    { figure: 'Kills', value: kills },
    { figure: 'Tracker requests', value: world.tracker.requests.length },
    { figure: 'Model calls', value: sum(issues.map(({ calls }) => calls.length)) },
    { figure: 'Faults of requests', value: injected() },
    { figure: 'Time until the last issue was finished (s)', value: seconds },
  ]
}

async function runWith(setup) {
  const storage = await startStorageJudge()
  const env = { ...setup.env, ALERT_URL: storage.alertUrl }
  // A call that times out is charged at its worst case, which would soon spend the default budget.
  const config = { ...TIMEOUTS, budget: { dailyUsd: 100 }, timing: { sweep: options.harsh ? '10s' : 'off' } }
  const standIns = { trackerMs: 30, modelMs: () => 200, config, env }
  return withWorld(standIns, (world) => play(world, setup, storage)).finally(storage.close)
}

const SETUPS = {
  embedded: () => runWith({ instances: 1, storageFaults: EMBEDDED_FAULTS }),
  async replicas() {
    const postgres = await (await loadPostgres()).startPostgres()
    const url = await postgres.freshDatabase()
    const storageFaults = await postgresFaults(postgres, url)
    return runWith({ instances: 2, storageFaults, env: { DATABASE_URL: url } }).finally(postgres.close)
  },
}

if (!(issueCount > 0 && kills > 0) || chosen.some((name) => !Object.hasOwn(SETUPS, name))) {
  console.error('Usage: npm run bench:faults -- [embedded] [replicas] [--seed N] [--issues N] [--kills N] [--harsh]')
  process.exit(2)
}
for (const name of chosen.length > 0 ? chosen : Object.keys(SETUPS)) {
  const rows = await SETUPS[name]()
  const table = markdownTable(rows.map((row) => ({ Figure: row.figure, Value: row.value, Goal: verdictOn(row) })))
  console.log(`### ${name}, seed ${options.seed}\n\n${table}\n`)
  if (rows.some((row) => row.goal && !row.goal.met(row))) process.exitCode = 1
}
