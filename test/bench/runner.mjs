// The runner's own time on 10,000 files. Its agent and its check do nothing, and the tracker and the model are
// stand-ins that reply at once.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { createRepository } from '../../dist/git/repository.js'
import { atMost } from './rig/table.mjs'
import { median, times, until } from './rig/timing.mjs'
import { NO_SETTLE, withWorld } from './rig/world.mjs'

const FILES = 10_000
const SIZES = [20, 200]
/** Far less than a real agent takes, so the runner's share is larger here than in use. */
const SLEEP_SECONDS = 20
const REPLIES = {
  plan: { goal: 'Done', acceptance: [], scope: ['src/**'], outOfScope: [], notToDo: [], tasks: [], decisions: [] },
  review: { summary: 'Done.', checks: [{ check: 1, verdict: 'met', why: 'It is in the diff.' }] },
}

const stepsText = (size) => times(size, (n) => `${n + 1}. Do part ${n + 1}\n`).join('')

async function makeRepository(dir) {
  for (let n = 0; n < FILES; n++) {
    const folder = join(dir, 'src', `part${n % 500}`)
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, `file${n}.ts`), `export const value = ${n}\n`)
  }
  // Git rereads every file that is as new as its index, which no real checkout makes it do.
  await sleep(1100)
  return createRepository(dir, process.env)
}

export async function measure() {
  const home = mkdtempSync(join(tmpdir(), 'issue-triage-worktrees-'))
  try {
    return await measureWith({ PATH: process.env.PATH, HOME: home })
  } finally {
    rmSync(home, { recursive: true, force: true })
  }
}

function measureWith(env) {
  // The world reads these objects at each command, so each part can set the agent that it needs.
  const coder = { verify: ['true'], parallel: 4 }
  return withWorld({ config: { ...NO_SETTLE, agents: { coder } }, env }, async (world) => {
    const repository = await makeRepository(join(world.folder, 'repository'))
    const starts = join(world.folder, 'starts')
    const command = (...args) => world.command(...args, '--dir', repository.root)

    /** Runs a command with an agent that sleeps, and returns when each call of the agent started. */
    async function withAgent(seconds, ...args) {
      rmSync(starts, { recursive: true, force: true })
      mkdirSync(starts)
      const wait = seconds ? `sleep ${seconds};` : ''
      coder.command = ['sh', '-c', `: > ${starts}/$$; ${wait} echo $$ >> src/work.txt; echo Done.`]
      const { ms } = await command(...args)
      const startedAt = readdirSync(starts).map((name) => statSync(join(starts, name)).mtimeMs)
      return { ms, startedAt: startedAt.sort((a, b) => a - b) }
    }

    async function readyIssues(count, description = 'Export the list.') {
      const issues = times(count, () => world.issue({ description }))
      const server = await world.serve()
      for (const issue of issues) {
        const judgement = issue.reply
        issue.reply = (call) => REPLIES[call.body.response_format.json_schema.name] ?? judgement(call)
        await world.ping(server, issue)
        await until('the ready tag', () => issue.state.tags.length > 0)
      }
      await server.end('SIGTERM')
      return issues
    }

    const rows = []
    const add = (work, figure, value, goal) => rows.push({ work: `${work}, 10,000 files`, figure, value, goal })
    function addPerTask(work, { startedAt }) {
      const gaps = startedAt.slice(1).map((at, index) => at - startedAt[index])
      add(work, "runner's own time per task, median (ms)", median(gaps), atMost(100))
    }

    for (const size of SIZES) {
      const file = join(world.folder, `steps-${size}.md`)
      writeFileSync(file, stepsText(size))
      world.modelFault = () => REPLIES.plan
      add(`plan, ${size} tasks`, 'time (ms)', (await command('plan', file)).ms)
      world.modelFault = undefined
      addPerTask(`run in place, ${size} tasks`, await withAgent(0, 'run', `steps-${size}`))
      rmSync(join(repository.root, 'src/work.txt'))

      const [issue] = await readyIssues(1, stepsText(size))
      const worked = await withAgent(0, 'work', '--once')
      const claimedAt = issue.botComments()[1].created
      add(
        `work, ${size} tasks`,
        "from the claim to the agent's start (ms)",
        worked.startedAt[0] - claimedAt,
        atMost(2000),
      )
      addPerTask(`work, ${size} tasks`, worked)
    }

    const durations = []
    for (const count of [1, 4]) {
      await readyIssues(count)
      durations.push((await withAgent(SLEEP_SECONDS, 'work', '--once')).ms)
    }
    const work = `work with parallel: 4, an agent that sleeps ${SLEEP_SECONDS} s`
    add(work, 'one issue (ms)', durations[0])
    add(work, 'four issues, as a multiple of one', durations[1] / durations[0], atMost(1.3))
    return rows
  })
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.table((await measure()).map(({ work, figure, value }) => ({ work, figure, value })))
}
