// The runner's own time: its agent and its check do nothing, and the model is a stand-in that replies at once.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { execa } from 'execa'
import { startModel } from '../../dist/demo/sandbox/model.js'
import { createRepository } from '../../dist/git/repository.js'
import { packageFile } from '../../dist/lib/files.js'

const FILES = 10_000
const SIZES = [20, 200]
const AGENT = { command: ['sh', '-c', 'cat > /dev/null; echo $$ >> src/work.txt; echo Done.'], verify: ['true'] }
const PLAN = { goal: 'Done', acceptance: [], scope: ['src/**'], outOfScope: [], notToDo: [], tasks: [], decisions: [] }
const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))'

async function largeRepository(dir) {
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
  const home = mkdtempSync(join(tmpdir(), 'issue-triage-bench-'))
  const model = await startModel({ reply: () => PLAN })
  try {
    const repository = await largeRepository(join(home, 'repository'))
    const config = join(home, 'config.yaml')
    writeFileSync(config, JSON.stringify({ model: { baseUrl: model.url }, agents: { coder: AGENT } }))

    async function timed(...args) {
      const command = [packageFile('dist/cli/main.js'), ...args, '--dir', repository.root, '--config', config]
      const options = { env: { PATH: process.env.PATH, OPENAI_API_KEY: model.key }, extendEnv: false }
      const { durationMs, stderr } = await execa(process.execPath, ['--import', REPORT_MEMORY, ...command], options)
      return { ms: durationMs, mb: Number(stderr) / 1024 }
    }

    const rows = []
    for (const size of SIZES) {
      const file = join(home, `steps-${size}.md`)
      writeFileSync(file, Array.from({ length: size }, (_, n) => `${n + 1}. Do part ${n + 1}\n`).join(''))
      const [plan, run] = [await timed('plan', file), await timed('run', `steps-${size}`)]
      // On a finished plan the command only starts up.
      const startUp = await timed('run', `steps-${size}`)
      await repository.commit(['src/work.txt'], 'Work', 'bench')
      const row = (command, figure, value) => ({
        work: `${command}, ${size} tasks, 10,000 files`,
        figure,
        value: Math.round(value),
      })
      rows.push(
        row('plan', 'time (ms)', plan.ms),
        row('plan', 'peak memory (MB)', plan.mb),
        row('run', 'time (ms)', run.ms),
        row('run', 'peak memory (MB)', run.mb),
        row('run', 'start-up (ms)', startUp.ms),
        row('run', "runner's own time per task, after start-up (ms; goal 100)", (run.ms - startUp.ms) / size),
      )
    }
    return rows
  } finally {
    await model.close()
    rmSync(home, { recursive: true, force: true })
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.table(await measure())
